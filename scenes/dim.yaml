extends: toys_and_mat
description: A quarter of the light, and the same noise.
light: {brightness: 0.25}
