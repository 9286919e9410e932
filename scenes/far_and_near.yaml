extends: sizes
description: Toys anywhere that baltazar's arm reaches, well beyond its usual play area.
area: {x: [0.16, 0.4], y: [-0.45, 0.1]}
