description: Put a toy on another one.
inputs: {toy: red, base: blue}
root:
  sequence:
    - scan
    - retry:
        attempts: 3
        child:
          sequence:
            - foveate: {target: $toy}
            - reach: {target: $toy}
            - servo_grasp: {target: $toy}
    - place: {on: $base}
