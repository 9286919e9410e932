description: What trees/survey.yaml should do.
given: {brain: graduate, scene: scenes/row.yaml}
cases:
  it finds the nearest toy:
    variables: {nearest: green}
    nodes: {foveate: {runs: 3}}
  it says so when all are too far:
    given: {inputs: {within: 0.1}}
    status: failure
    reason: no toy within
  it stops when it cannot look:
    given: {fake: {foveate: failure}}
    status: failure
    said: []
