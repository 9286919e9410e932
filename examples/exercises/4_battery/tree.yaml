# This robot asks about its battery once, before it sweeps. Make it stop sweeping and go to charge
# as soon as the battery is low. Once it has set off to charge, it must not turn back.
placeholders: [battery_low]
root:
  selector:
    - sequence:
        - battery_low
        - wait: {name: charge, seconds: 1}
    - wait: {name: sweep, seconds: 5}
