extends: toys_and_mat
description: A patchwork cloth on the table.
tablecloth: true
