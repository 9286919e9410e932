placeholders: [battery_low]
root:
  reactive_selector:
    - sequence:
        - battery_low
        - wait: {name: charge, seconds: 1}
    - wait: {name: sweep, seconds: 5}
