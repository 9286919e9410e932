description: A five-joint arm with no head, watched by two fixed cameras across the table.
model: desk.xml
joints:
  arm:
    waist: {range: [-1.6, 1.6], rest: 0, max_speed: 3}
    shoulder: {range: [-1.2, 1.5], rest: -0.12, max_speed: 3}
    elbow: {range: [0.1, 2.6], rest: 2.05, max_speed: 3}
    wrist_pitch: {range: [-0.5, 2.0], rest: 1.15, max_speed: 3}
    wrist_roll: {range: [-2.2, 2.2], rest: 0, max_speed: 3}
  gripper:
    grip: {range: [0, 0.042], rest: 0.03, max_speed: 0.15}
markers:
  cyan: {part: finger, link: left_finger, at: [0, 0.012, 0], radius: 0.009}
  magenta: {part: finger, link: right_finger, at: [0, -0.012, 0], radius: 0.009}
  lime: {part: wrist, link: palm, at: [-0.026, 0, -0.005], radius: 0.011}
cameras:
  left: {link: world, at: [0.7, -0.115, 0.4], towards: [-0.46, 0.115, -0.3], view_deg: 55}
  right: {link: world, at: [0.7, 0.115, 0.4], towards: [-0.46, -0.115, -0.3], view_deg: 55}
varied_links: [turret, upper_arm, forearm, hand]
table: {x: [-0.1, 0.72], y: [-0.45, 0.45]}
play_area: {x: [0.18, 0.34], y: [-0.16, 0.16]}
