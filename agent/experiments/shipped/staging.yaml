description: >-
  Is it better to learn in stages, or everything at once? Both robots have the same three trees
  and 60 s of life. One passes each stage before the next; the other takes them in turn from birth.
seeds: 6
seconds: 60
set:
  review.every: null
  stages: {grasp: null, gesture: null, task: null}
evaluate:
  reach: {trials: 5, at_s: [30, 45, 60]}
conditions:
  staged: {}
  at once: {mix: true, stages.exploration.after: [], stages.reach.after: []}
