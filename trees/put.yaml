description: Put a toy in a place. What is in the way is cleared first, and a miss is tried again.
inputs:
  toy: red
  where: {type: mapping, default: {left_of: blue}, description: As for `lies`.}
root:
  retry:
    attempts: 3
    child:
      sequence:
        - rest
        - scan
        - while:
            condition:
              in_the_way: {toy: $toy, where: $where, blocker: $blocker, spot: $aside}
            child:
              sequence:
                - servo_grasp: {target: $blocker}
                - place: {at: $aside}
        - choose_spot: {toy: $toy, where: $where, spot: $spot, base: $base}
        - servo_grasp: {target: $toy}
        - place: {at: $spot, on: $base}
