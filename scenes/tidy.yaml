description: Five patterned toys, of colours that the robot was never told of, and a tray.
spacing: 0.085
area: {x: [0.2, 0.41], y: [-0.31, 0.1]}
toys:
  tray: {shape: tray, size: 0.17, colours: ["#3f6f78"]}
  brick: {shape: cube, size: 0.035, colours: ["#9c3a2c", "#d9a441"], pattern: checks}
  die: {shape: cube, size: 0.035, colours: ["#5a4a9c", "#b8c24a"], pattern: dots}
  drum: {shape: cylinder, size: 0.035, colours: ["#c46a8a", "#2f7d4a"], pattern: stripes}
  tin: {shape: cylinder, size: 0.035, colours: ["#2c4f9e", "#d9733a"], pattern: checks}
  marble: {shape: ball, size: 0.035, colours: ["#7d2a63", "#58b08e"], pattern: stripes}
