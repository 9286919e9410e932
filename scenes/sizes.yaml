extends: toys_and_mat
description: Toys from 2.5 to 6 cm wide, at any yaw.
toys:
  red: {size: [0.025, 0.06]}
  green: {size: [0.025, 0.06]}
  blue: {size: [0.025, 0.06]}
