description: Look about. A robot that stays awake does this over and over, between demonstrations.
root:
  gaze_about: {seconds: 5}
