toys:
  red: {shape: cube, at: [0.3, -0.2]}
  blue: {shape: cube, at: [0.3, 0.0]}
