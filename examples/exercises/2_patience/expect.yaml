given:
  fake: {grab: [running, running, success], lift: success}
cases:
  the first try works:
    nodes: {grab: {runs: 1}, lift: {runs: 1}}
  two tries miss:
    given: {fake: {grab: [failure, failure, success]}}
    nodes: {grab: {runs: 3}, lift: {runs: 1}}
  every try misses:
    given: {fake: {grab: failure}}
    status: failure
    nodes: {grab: {runs: 3}, lift: {runs: 0}}
  every try hangs:
    given: {fake: {grab: running}}
    status: failure
    seconds: {at_least: 5.9, at_most: 6.2}
    nodes: {grab: {halts: 3}, lift: {runs: 0}}
