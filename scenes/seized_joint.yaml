extends: toys_and_mat
description: The forearm's roll seizes.
events:
  - lock: forearm_roll
