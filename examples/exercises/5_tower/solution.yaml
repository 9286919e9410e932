root:
  selector:
    - retry:
        attempts: 3
        child:
          sequence:
            - scan
            - servo_grasp: {target: red}
            - place: {on: blue}
    - force_failure:
        child:
          say: I give up
