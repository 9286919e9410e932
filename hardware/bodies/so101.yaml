# Drafted by `ontogeny body new`. Say where your copy of the model is: --set body.model=FILE
# The speeds are raised to those of its servos.
description: TheRobotStudio's SO-101, with its one hinged jaw, watched by two fixed cameras.
model: so101_new_calib.xml
adapt:
  origin: [0.0388, 0.0, -0.0024]
  gearing: {gripper: 1.0}
joints:
  arm:
    shoulder_pan:
      range: [-1.8599, 1.8599]
      rest: -0.0733
      max_speed: 4.5
    shoulder_lift:
      range: [-1.6853, 1.6853]
      rest: -1.1664
      max_speed: 4.5
    elbow_flex:
      range: [-1.63, 1.63]
      rest: 0.7388
      max_speed: 4.5
    wrist_flex:
      range: [-1.5981, 1.5981]
      rest: 1.3581
      max_speed: 4.5
    wrist_roll:
      range: [-2.6838, 1.3949]
      rest: -1.6051
      max_speed: 4.5
  gripper:
    gripper:
      range: [-0.1745, 1.3]
      rest: 0.6378
      max_speed: 4.4236
markers:
  cyan:
    part: finger
    link: gripper
    at: [0.0782, -0.0191, 0.0055]
    radius: 0.009
  magenta:
    part: finger
    link: wrist_roll
    at: [0.096, 0.0013, -0.0279]
    radius: 0.009
  lime:
    part: wrist
    link: wrist_roll
    at: [0.021, 0.0344, 0.0127]
    radius: 0.011
cameras:
  left:
    link: world
    at: [0.588, -0.1092, 0.38]
    towards: [-0.437, 0.1092, -0.2945]
    view_deg: 55.0
  right:
    link: world
    at: [0.588, 0.1092, 0.38]
    towards: [-0.437, -0.1092, -0.2945]
    view_deg: 55.0
varied_links: [shoulder_pan, shoulder_lift, elbow_flex, wrist_flex]
table:
  x: [-0.15, 0.608]
  y: [-0.5, 0.5]
play_area:
  x: [0.11, 0.23]
  y: [-0.17, 0.17]
toy_size: 0.037
