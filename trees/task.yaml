description: Watch the caregiver move toys once, then do the same after they are set out again.
inputs: {task: any}
root:
  sequence:
    - rest
    - learn
    - ask: {what: set_out}
    - watch_task: {task: $task, tree: $plan}
    - ask: {what: set_out_again}
    - run_tree: {document: $plan}
