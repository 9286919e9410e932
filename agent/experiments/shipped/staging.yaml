description: >-
  Is it better to learn in stages, or everything at once? Both robots have the same three trees
  and 90 s of life. One passes each stage before the next; the other takes them in turn from birth.
seeds: 8
seconds: 90
set:
  review.every: null
  stages: {grasp: null, gesture: null, task: null}
evaluate:
  reach: {trials: 6, at_s: [30, 50, 70, 90]}
conditions:
  staged: {}
  at once: {mix: true, stages.exploration.after: [], stages.reach.after: []}
