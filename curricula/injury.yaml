extends: default
description: >-
  A robot that has learned to grasp is hurt four ways in turn, and is never told. Each time it
  notices, goes back to exploration, and then has to grasp as well as before.
review: {relapses: 6}

stages:
  gesture: null
  task: null

  knocked_camera: &recover
    after: [grasp]
    tree: grasp
    scene: knocked_camera
    pass:
      success_rate: {at_least: 0.7}
    budget: {trials: 60, trial_seconds: 90}

  slipped_joint:
    <<: *recover
    after: [knocked_camera]
    scene: slipped_joint

  longer_fingers:
    <<: *recover
    after: [slipped_joint]
    scene: longer_fingers

  seized_joint:
    <<: *recover
    after: [longer_fingers]
    scene: seized_joint
