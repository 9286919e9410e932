description: Do a gesture that has just been shown.
inputs: {gesture: wave}
root:
  perform: {gesture: $gesture}
