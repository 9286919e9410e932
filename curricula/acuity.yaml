description: The default childhood, with sight that starts blurred and sharpens with age.
extends: default

stages:
  foveation:
    settings: {camera: {width: 128, noise: 8}, toys: {size: 0.06}}
  exploration:
    settings: {camera: {width: 240, noise: 5}, toys: {size: 0.05}}
  reach:
    settings: {camera: {width: 280, noise: 4}, toys: {size: 0.045}}
