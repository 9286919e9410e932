extends: toys_and_mat
description: Six toys close together.
spacing: 0.072
area: {x: [0.22, 0.38], y: [-0.24, 0.03]}
toys:
  orange: {}
  purple: {}
  pink: {}
