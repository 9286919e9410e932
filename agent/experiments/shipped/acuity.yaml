description: >-
  Does it help to be born with blurred sight? One robot sees 320 px across from birth, and the other
  128, then 240, then 320. Nothing else differs, and the referee scores both at 320.
seeds: 8
until: reach
set:
  review.every: null
  stages.exploration.pass.experience: {reaches: 40}
evaluate: {reach: 10}
conditions:
  full: {}
  growing:
    stages.foveation.settings.camera.width: 128
    stages.exploration.settings.camera.width: 240
