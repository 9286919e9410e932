extends: default
description: Grasp and imitate with the two papers' own methods.

stages:
  grasp:
    settings:
      reach: {method: minimum_order, criterion: minimum_motion}
      servo: {method: broyden, tasks: sequence}
    pass:
      success_rate: {at_least: 0.6}
  gesture:
    settings:
      mimic: {method: full_arm}
