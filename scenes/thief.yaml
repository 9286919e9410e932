extends: toys_and_mat
description: Whatever is set down is snatched and put elsewhere, so every trial must fail.
events:
  - {when: released, move: it, repeat: true}
