"""Feeling, by the encoders alone, that a hand on its way down has met something."""

from collections.abc import Sequence

_LAG = 5
"""Ticks by which a cheap servo may trail its goals."""
_SHORT, _SLIGHT = 0.004, 0.0005
_SPAN, _STALLING = 2, 0.4


def is_stopped(sent: Sequence[float], felt: Sequence[float]) -> bool:
    """Say so from the heights [m] that it was sent to, and felt at, at each tick so far.

    A servo pushes in proportion to what it lacks, so falling behind is a measure of load. A hand
    that is merely late is gathering speed, or comes down as fast as it was told to.
    """
    if len(sent) <= _LAG + _SPAN:
        return False
    behind = (felt[-1] - felt[0]) - (sent[-1 - _LAG] - sent[0])
    asked, done = sent[-1 - _LAG - _SPAN] - sent[-1 - _LAG], felt[-1 - _SPAN] - felt[-1]
    gathering = done > felt[-1 - 2 * _SPAN] - felt[-1 - _SPAN] + _SLIGHT
    return behind > _SHORT and done < _STALLING * asked and not gathering
