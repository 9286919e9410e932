extends: toys_and_mat
description: Bands of deep shade across the table.
light: {unevenness: 0.7}
