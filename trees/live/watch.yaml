description: Watch a person move toys, then do the same after they are set out again.
root:
  sequence:
    - watch_task: {tree: $plan}
    - ask: {what: set_out_again}
    - run_tree: {document: $plan}
