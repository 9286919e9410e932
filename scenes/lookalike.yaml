description: The toys have the colours of the hand's own markers.
toys:
  cyan: {}
  magenta: {}
  lime: {}
  yellow: {shape: mat, size: 0.05}
