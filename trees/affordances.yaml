description: Find out what toys allow. Try one on top of another, then push one, many times over.
inputs: {rounds: 12}
root:
  repeat:
    times: $rounds
    child:
      sequence:
        - rest
        - ask: {what: set_out}
        - meet_objects
        - choose_toy: {toy: $toy}
        - force_success:
            child:
              sequence:
                - servo_grasp: {target: $toy}
                - choose_toy: {toy: $base}
                - place: {on: $base}
        - rest
        - ask: {what: set_out}
        - meet_objects
        - choose_toy: {toy: $toy}
        - force_success: {child: {poke: {target: $toy}}}
