given: {brain: graduate}
cases:
  nobody interferes:
    given: {scene: calm.yaml}
    objects: {red: {on: blue}}
    said: []
  the cube is snatched:
    given: {scene: snatched.yaml}
    objects: {red: {on: blue}}
  the cube is taken away:
    given: {scene: gone.yaml}
    status: failure
    seconds: {at_most: 60}
    said: [I give up]
