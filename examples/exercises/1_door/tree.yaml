# Get through the door. If it will not open, unlock it and push it. If it cannot be unlocked,
# fail without walking into it. Never unlock a door that opens.
placeholders: [open, unlock, push, walk]
root:
  sequence:
    - open
    - unlock
    - push
    - walk
