description: What a run with no robot does while it stays awake.
root: idle
