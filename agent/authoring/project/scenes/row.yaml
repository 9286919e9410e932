description: Three toys, one farther than another. x is forward and y is left, in metres.
toys:
  red: {shape: cube, at: [0.37, -0.18]}
  green: {shape: ball, at: [0.23, 0.0]}
  blue: {shape: cylinder, at: [0.30, -0.09]}
