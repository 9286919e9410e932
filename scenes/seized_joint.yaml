extends: toys_and_mat
description: The shoulder's twist seizes.
events:
  - lock: shoulder_twist
