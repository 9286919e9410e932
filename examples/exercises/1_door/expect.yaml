given:
  fake: {open: success, unlock: success, push: success, walk: success}
cases:
  the door opens:
    order: [open, walk]
    nodes: {unlock: {runs: 0}, push: {runs: 0}}
  the door is locked:
    given: {fake: {open: failure}}
    order: [open, unlock, push, walk]
  the key does not fit:
    given: {fake: {open: failure, unlock: failure}}
    status: failure
    nodes: {push: {runs: 0}, walk: {runs: 0}}
