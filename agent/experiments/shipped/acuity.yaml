description: >-
  Does it help to be born with blurred sight? One robot sees 320 px across from birth, and the other
  128, then 240, then 320. They make the same trials, and the referee scores both at 320.
seeds: 6
until: reach
set:
  review.every: null
  stages.foveation.pass: {success_rate: null, error_px: null, trials: {at_least: 3}}
  stages.exploration.pass: {error_mm: null, experience: {reaches: 32}}
  stages.reach.pass: {success_rate: null, error_mm: null, trials: {at_least: 4}}
evaluate: {reach: 8}
conditions:
  full: {}
  growing:
    stages.foveation.settings.camera.width: 128
    stages.exploration.settings.camera.width: 240
