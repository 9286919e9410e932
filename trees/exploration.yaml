description: Babble one posture with the head following the hand, and learn from it.
root:
  sequence:
    - ask: {what: clear_table}
    - selector:
        name: first moves
        children:
          - knows: {part: arm}
          - sequence:
              - wiggle_arm
              - learn
    - selector:
        name: learn, foreseen or not
        children:
          - sequence: [babble, learn]
          - force_failure: {child: learn}
