description: Put down what is in the hand, and rest the arm. This comes before and after a demonstration.
inputs: {holding: false}
root:
  sequence:
    - if:
        condition: $holding
        then: {force_success: {child: place}}
    - rest
