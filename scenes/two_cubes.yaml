description: A red cube and a blue one.
toys:
  red: {shape: cube}
  blue: {shape: cube}
