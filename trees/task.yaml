description: Watch the caregiver move toys once, then do the same after they are set out again.
inputs:
  task: any
  most: {default: false, description: Whether the task takes in all the toys that it can.}
  crowded: {default: false, description: Whether toys may be set out again in each other's way.}
  copy: moves
root:
  sequence:
    - rest
    - learn
    - ask: {what: set_out}
    - watch_task: {task: $task, details: {most: $most}, copy: $copy, tree: $plan}
    - ask: {what: set_out_again, details: {crowded: $crowded}}
    - run_tree: {document: $plan}
