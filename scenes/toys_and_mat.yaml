extends: toys
description: Three toys, and a yellow mat that marks a spot to put one on.
toys:
  yellow: {shape: mat, size: 0.05}
