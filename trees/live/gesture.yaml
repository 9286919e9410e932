description: Do a gesture that has just been shown, above the table and its toys if they are there.
inputs: {gesture: wave, table: false}
root:
  sequence:
    - if: {condition: $table, then: scan}
    - perform: {gesture: $gesture}
