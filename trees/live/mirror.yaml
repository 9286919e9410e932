description: Move as a streamed arm does, above the table and its toys if they are there.
inputs: {metric: arm, table: false}
root:
  sequence:
    - switch: {value: $table, cases: {true: scan}, default: succeed}
    - mimic: {metric: $metric, look_up: true}
