description: A humanoid with a stereo head and a seven-joint right arm, after the papers' robot.
model: baltazar.xml
joints:  # radians and radians a second; a sliding joint in metres
  head:
    neck_pan: {range: [-1.4, 1.4], rest: -0.3, max_speed: 5}
    neck_tilt: {range: [-0.5, 1.35], rest: 1.05, max_speed: 5}
    # Each eye tilts too: cameras mounted a degree apart cannot both centre a toy on one tilt.
    left_eye_tilt: {range: [-0.4, 0.4], rest: 0, max_speed: 8}
    left_eye_pan: {range: [-0.5, 0.5], rest: 0, max_speed: 8}
    right_eye_tilt: {range: [-0.4, 0.4], rest: 0, max_speed: 8}
    right_eye_pan: {range: [-0.5, 0.5], rest: 0, max_speed: 8}
  arm:
    shoulder_swing: {range: [-1.5, 4.0], rest: 0.58, max_speed: 6}
    shoulder_spread: {range: [-2.05, 0.82], rest: -0.75, max_speed: 6}
    shoulder_twist: {range: [-3.1, 2.4], rest: -0.15, max_speed: 6}
    elbow: {range: [0, 2.7], rest: 1.7, max_speed: 6}
    forearm_roll: {range: [-3.1, 1.6], rest: -0.95, max_speed: 6}
    wrist_pitch: {range: [-0.3, 2.3], rest: 1.8, max_speed: 6}
    wrist_roll: {range: [-3.6, 1.6], rest: -1.05, max_speed: 6}
  gripper:
    grip: {range: [0, 0.042], rest: 0.03, max_speed: 0.15}
markers:
  cyan: {part: finger, link: left_finger, at: [0, 0.012, 0], radius: 0.009}
  magenta: {part: finger, link: right_finger, at: [0, -0.012, 0], radius: 0.009}
  lime: {part: wrist, link: palm, at: [-0.026, 0, 0.005], radius: 0.011}
cameras:
  left: {link: left_eye, at: [0.023, 0, 0], towards: [1, 0, 0], view_deg: 60}
  right: {link: right_eye, at: [0.023, 0, 0], towards: [1, 0, 0], view_deg: 60}
varied_links: [neck, upper_arm, forearm, hand]
table: {x: [0.13, 0.68], y: [-0.6, 0.45]}
play_area: {x: [0.21, 0.39], y: [-0.27, 0.06]}
