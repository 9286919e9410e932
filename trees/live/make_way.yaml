description: Put down what is in the hand, and rest the arm. This comes before and after a demonstration.
inputs: {holding: false}
root:
  sequence:
    - switch:
        value: $holding
        cases: {true: {force_success: {child: place}}}
        default: succeed
    - rest
