# yaml-language-server: $schema=../tree.schema.json
description: Look at each toy, and say which is nearest.
inputs: {within: 0.6}
root:
  sequence:
    - scan: {toys: $toys}
    - for_each:
        items: $toys
        as: $toy
        child:
          foveate: {target: $toy}
    - nearest_toy: {within: $within, toy: $nearest}
    - say: The nearest toy is $nearest.
