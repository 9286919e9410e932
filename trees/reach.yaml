description: Reach open loop to just above a toy, then look how near the hand came.
inputs: {toy: any}
root:
  sequence:
    - rest
    - learn
    - ask: {what: set_out}
    - scan
    - choose_toy: {wanted: $toy, toy: $target}
    - reach: {target: $target}
    - check_reach: {target: $target}
