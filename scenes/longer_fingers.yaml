extends: toys_and_mat
description: The fingers grow by 5 cm.
events:
  - longer_fingers: 0.05
