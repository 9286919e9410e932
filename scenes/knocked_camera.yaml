extends: toys_and_mat
description: The left camera is knocked by 5 degrees.
events:
  - knock_camera: {eye: left, deg: 5}
