description: Move the arm as someone does. `ontogeny imitate` runs this, and shows it the person.
inputs: {metric: arm, table: false}
root:
  sequence:
    - if:
        condition: $table
        then: scan
        else: {ask: {what: make_room}}
    - mimic: {metric: $metric, look_up: true}
