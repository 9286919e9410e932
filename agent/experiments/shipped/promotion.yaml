description: >-
  When is a robot ready to stop babbling and reach: after a time, when its own error is shown to
  be small, or at an event, the first time that it foresees where its hand will be? Each rule is
  tried with sound gears, with worn ones, and with ones too loose for the robot to model.
seeds: 6
shared: foveation
until: exploration
set:
  review.every: null
  stages.foveation.pass: {success_rate: null, error_px: null, trials: {at_least: 3}}
  stages.exploration: {tree: trees/foreseeing.yaml, budget: {trials: 40}}
evaluate: {reach: 10}
conditions:
  quality:
    stages.exploration.pass: {experience: null}
  time:
    stages.exploration.pass: {error_mm: null, experience: null, seconds: {at_least: 18}}
  event:
    stages.exploration.pass: {error_mm: null, experience: null, event: said}
grid:
  body.backlash_deg: [0, 0.5, 1.5]
