description: The roadmap paper's task. Watch two toys swap places in three moves, and repeat it.
root:
  subtree: {file: task, inputs: {task: swap}}
