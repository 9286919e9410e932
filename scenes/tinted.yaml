extends: toys_and_mat
description: The warm light of a filament lamp.
light: {tint: [1, 0.8, 0.55]}
