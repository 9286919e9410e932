# Drafted by `ontogeny body new`. Say where your copy of the model is: --set body.model=FILE
description: Trossen's ViperX 300, the left one of ALOHA's pair, watched by two fixed cameras.
model: bimanual_viperx_transfer_cube.xml
adapt:
  origin: [-0.469, 0.5, 0.0]
  gearing: {vx300s_left/left_finger: 1.0, vx300s_left/right_finger: -1.0}
joints:
  arm:
    vx300s_left/waist:
      range: [-3.0, 3.0]
      rest: 0.0
      max_speed: 3.0
    vx300s_left/shoulder:
      range: [-1.79, 1.1966]
      rest: -0.0379
      max_speed: 3.0
    vx300s_left/elbow:
      range: [-1.7028, 1.5457]
      rest: 0.277
      max_speed: 3.0
    vx300s_left/forearm_roll:
      range: [-3.0, 3.0]
      rest: 0.0
      max_speed: 3.0
    vx300s_left/wrist_angle:
      range: [-1.6683, 2.174]
      rest: 1.3317
      max_speed: 3.0
    vx300s_left/wrist_rotate:
      range: [-3.0, 3.0]
      rest: 0.0
      max_speed: 3.0
  gripper:
    vx300s_left/left_finger:
      range: [0.0224, 0.057]
      rest: 0.0473
      max_speed: 0.1037
markers:
  cyan:
    part: finger
    link: vx300s_left/left_finger
    at: [0.076, -0.0062, -0.0001]
    radius: 0.009
  magenta:
    part: finger
    link: vx300s_left/right_finger
    at: [0.076, 0.0062, -0.0001]
    radius: 0.009
  lime:
    part: wrist
    link: vx300s_left/wrist_rotate
    at: [0.0697, 0.0, 0.0416]
    radius: 0.011
cameras:
  left:
    link: world
    at: [0.8357, -0.123, 0.4279]
    towards: [-0.4897, 0.123, -0.3424]
    view_deg: 55.0
  right:
    link: world
    at: [0.8357, 0.123, 0.4279]
    towards: [-0.4897, -0.123, -0.3424]
    view_deg: 55.0
varied_links: [vx300s_left/waist, vx300s_left/shoulder, vx300s_left/elbow, vx300s_left/forearm_roll,
  vx300s_left/wrist_angle]
table:
  x: [-0.15, 0.8557]
  y: [-0.5, 0.5]
play_area:
  x: [0.28, 0.45]
  y: [-0.17, 0.17]
