description: Three toys, each a cube, a ball or a cylinder, anywhere in the play area.
toys:
  red: {}
  green: {}
  blue: {}
