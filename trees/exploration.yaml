description: Learn from the last posture, then babble a new one with the head following the hand.
root:
  sequence:
    - ask: {what: clear_table}
    - selector:
        name: first moves
        children:
          - knows: {part: arm}
          - wiggle_arm
    - learn
    - babble
    - learn
