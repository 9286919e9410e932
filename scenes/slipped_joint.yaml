extends: toys_and_mat
description: The elbow slips 10 degrees against its encoder.
events:
  - slip: {joint: elbow, deg: 10}
