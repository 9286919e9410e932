description: Pick up the toy that the caregiver points at, and set it down on a free spot.
root:
  sequence:
    - rest
    - follow_pointing: {toy: $meant}
    - retry: {attempts: 3, child: {servo_grasp: {target: $meant}}}
    - place
