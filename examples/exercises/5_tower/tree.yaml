# Put the red cube on the blue one. A playful caregiver may snatch the red cube just as the hand
# comes down: try again. If it has gone for good, give up within a minute, and say "I give up".
root:
  sequence:
    - scan
    - servo_grasp: {target: red}
    - place: {on: blue}
