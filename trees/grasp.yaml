description: Pick a toy up, hold it, and set it down on a mat. A miss is tried again.
inputs: {toy: any, goal: yellow}
root:
  sequence:
    - rest
    - learn
    - ask: {what: set_out}
    - scan
    - choose_toy: {wanted: $toy, toy: $target}
    - retry:
        attempts: 3
        child:
          sequence:
            - servo_grasp: {target: $target}
            - hold: {seconds: 2}
            - place: {on: $goal}
