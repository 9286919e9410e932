description: From newborn to graduate, first the self, then the world, then others.

stages:
  foveation:
    description: Turn the eyes onto a toy, and follow it.
    tree: foveation
    scene: balls
    pass:
      success_rate: {at_least: 0.7}
      error_px: {at_most: 2}
    budget: {trials: 60, trial_seconds: 60}

  exploration:
    description: Babble with the arm while watching the hand.
    after: [foveation]
    tree: exploration
    scene: balls
    pass:
      error_mm: {at_most: 8}
      experience: {reaches: 56}
    budget: {trials: 120, seconds: 600, trial_seconds: 90}

  reach:
    description: Find a toy, and bring the hand to it without looking.
    after: [exploration]
    tree: reach
    scene: toys
    pass:
      success_rate: {at_least: 0.7}
      error_mm: {at_most: 10}
    budget: {trials: 60, trial_seconds: 40}

  grasp:
    description: Steer the hand by sight, lift a toy, and set it down.
    after: [reach]
    tree: grasp
    scene: toys_and_mat
    pass:
      success_rate: {at_least: 0.8}
    budget: {trials: 150, trial_seconds: 60}

  gesture:
    description: Move the arm as the caregiver does.
    after: [reach]
    tree: gesture
    scene: open_floor
    pass:
      success_rate: {at_least: 0.5}
      error_deg: {at_most: 10}
    budget: {trials: 40, trial_seconds: 40}

  task:
    description: Watch the caregiver move toys once, and do the same.
    after: [grasp]
    tree: task
    scene: toys
    pass:
      success_rate: {at_least: 0.5}
    budget: {trials: 50, trial_seconds: 180}
