description: Look around and learn, then fix a toy with saccades and follow it as it moves.
inputs: {toy: any}
root:
  sequence:
    - rest
    - check_body
    - ask: {what: set_out}
    - selector:
        name: first sight
        children:
          - knows: {part: eyes}
          - sequence:
              - wiggle_head
              - learn
              - look_around: {glances: 14}
              - learn
    - look_around: {glances: 2}
    - learn
    - ask: {name: set out a fresh test, what: set_out}
    - choose_toy: {wanted: $toy, toy: $target}
    - look_away: {target: $target}
    - foveate: {target: $target}
    - parallel:
        - ask: {what: wave_toy, details: {toy: $target, seconds: 1.3}}
        - pursue: {target: $target, seconds: 1.2}
