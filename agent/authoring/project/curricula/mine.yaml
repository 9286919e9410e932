description: Learn to look, and then to survey the table.
extends: default
stages:
  # `null` leaves out an inherited stage. Delete these five lines to raise the whole robot.
  exploration: null
  reach: null
  grasp: null
  gesture: null
  task: null

  survey:
    after: [foveation]
    tree: trees/survey.yaml
    scene: scenes/row.yaml
    pass: {success_rate: {at_least: 0.6}}
    budget: {trials: 30}
