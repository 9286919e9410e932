extends: toys
description: The toy is to be put on top of a cube.
goal: yellow
toys:
  yellow: {shape: cube, size: [0.04, 0.06]}
