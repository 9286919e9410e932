extends: calm.yaml
events:
  - {at_s: 2.0, move: red, to: [0.36, -0.1]}
