extends: toys_and_mat
description: Every frame is a tenth of a second late, and three in ten never come.
camera: {late_s: 0.1, dropped: 0.3}
