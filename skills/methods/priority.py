"""Task priority and task sequencing (the roadmap paper's equations 7 to 10)."""

from collections.abc import Sequence

import numpy as np

from ontogeny.skills.arrays import Array, length

_RANK = 0.02
"""A direction whose gain is below this share of its task's best is left alone."""


def prioritised(tasks: Sequence[tuple[Array, Array]], rank: float = _RANK) -> Array:
    """Return the joint motion that cancels each (Jacobian, error), never at an earlier one's cost.

    For two tasks it is `J1+ e1 + (J2 P1)+ (e2 - J2 J1+ e1)`, where P1 projects on J1's null space.
    With a `rank` near 0 these are plain pseudo-inverses, as in the paper.
    """
    count = tasks[0][0].shape[1]
    motion, free = np.zeros(count), np.eye(count)
    for jacobian, error in tasks:
        partial = jacobian @ free
        outs, gains, ins = np.linalg.svd(partial, full_matrices=False)
        usable = gains > rank * np.linalg.norm(jacobian, 2)
        inverse = (ins[usable].T / gains[usable]) @ outs[:, usable].T
        motion = motion + inverse @ (error - jacobian @ motion)
        free = free - inverse @ partial
    return motion


class Sequencer:
    """Lets each task start only when those before it are done. A started task stays active."""

    def __init__(self, tolerances: Sequence[float], at_once: bool = False) -> None:
        self._tolerances = tolerances
        self.active = len(tolerances) if at_once else 1

    def advance(self, errors: Sequence[Array]) -> bool:
        """Start the tasks whose turn has come. Return whether all of them are done."""
        met = [length(error) < most for error, most in zip(errors, self._tolerances, strict=True)]
        while self.active < len(met) and all(met[: self.active]):
            self.active += 1
        return all(met)
