description: Five equal balls. A ball looks the same from every side, so a newborn learns on these.
toys:
  red: {shape: ball}
  orange: {shape: ball}
  yellow: {shape: ball}
  green: {shape: ball}
  blue: {shape: ball}
