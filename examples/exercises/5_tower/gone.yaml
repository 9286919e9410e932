extends: calm.yaml
events:
  - {at_s: 1.0, remove: red}
