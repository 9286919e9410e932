extends: toys_and_mat
description: Someone moves the toy just as the hand arrives above it.
events:
  - {when: approached, move: it}
