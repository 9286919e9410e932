description: The toy lies where baltazar's resting hand hides it.
toys:
  red: {at: [0.37, -0.43]}
  yellow: {shape: mat, size: 0.05}
