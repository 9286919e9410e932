placeholders: [open, unlock, push, walk]
root:
  sequence:
    - selector:
        - open
        - sequence:
            - unlock
            - push
    - walk
