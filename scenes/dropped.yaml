extends: toys_and_mat
description: The toy is lost from the hand on the way.
events:
  - {when: lifted, at_s: 2.5, move: it}
