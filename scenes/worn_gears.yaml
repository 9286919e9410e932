extends: toys_and_mat
description: Backlash in every hinge, and an arm that sags.
body: {backlash_deg: 0.5, sag_deg: 1}
