cases:
  the battery lasts:
    given: {fake: {battery_low: failure}}
    nodes: {sweep: {runs: 1, successes: 1}, charge: {runs: 0}}
  the battery runs low while sweeping:
    given: {fake: {battery_low: [failure, failure, failure, success]}}
    order: [sweep, charge]
    nodes: {sweep: {halts: 1}, charge: {successes: 1}}
    seconds: {at_most: 1.2}
  the reading flickers on the way to the charger:
    given: {fake: {battery_low: [failure, success, failure]}}
    nodes: {sweep: {runs: 1}, charge: {successes: 1, halts: 0}}
