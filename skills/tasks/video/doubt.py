"""How unlike an object on a table an outline is: near 0 for a plain case, 1 for part of a person.

It is a sum of the ways in which a fold, a gap or a limb gives itself away. None is proof alone.
"""

import numpy as np

from ontogeny.skills.tasks.video.footage import Footage, Tones, slopes, unlike
from ontogeny.skills.tasks.video.outlines import Outline, steepness
from ontogeny.skills.tasks.video.person import Person, grown

_LOOKS = 8


class Sceptic:
    def __init__(self, footage: Footage, person: Person) -> None:
        self._footage, self._person = footage, person
        self._lag = min(footage.frames(0.3), len(footage.times) - 1)
        self._texture = float(np.percentile(steepness(slopes(footage.tones[0])), 60))
        self._noise: dict[int, float] = {}

    def of_look(self, outline: Outline) -> float:
        """Judge it by one frame, which is far cheaper than following it."""
        footage, box, mask = self._footage, outline.box, outline.mask
        here, there = footage.tones[outline.frame][box], footage.tones[outline.without][box]
        clutter = np.median(steepness(slopes(there))[mask]) / (self._texture + 1)
        contrast = np.sqrt(np.median(unlike(here[mask], there[mask])))
        return float(
            (1 - outline.edged)
            + 0.3 * _doublings(clutter)
            + 0.4 * _doublings(footage.side / 22 / np.sqrt(mask.sum()))
            + max(1.3 - contrast, 0)
            + 0.15 * outline.cut_off
            + self._person.skin[outline.frame][box][mask].mean() * (1 if outline.touched else 0.4)
        )

    def of_spell(self, outline: Outline, first: int, last: int) -> float:
        """Return the further doubt about something seen to lie still from one frame to another."""
        return 0.4 * _doublings(self._wobble(outline, first, last))

    def _wobble(self, outline: Outline, first: int, last: int) -> float:
        """Return how much more its edges change than the room's. A person is never quite still."""
        tones, lag = self._footage.tones, self._lag
        crops, own = tones[(slice(None), *outline.box)], grown(outline.mask, 1)
        steep = steepness(slopes(crops[outline.frame]))
        edges = own & (steep >= np.percentile(steep[own], 70))
        starts = np.linspace(min(first, len(tones) - 1 - lag), max(last - lag, 0), _LOOKS)
        starts = np.unique(starts.astype(int)).tolist()
        for start in set(starts) - self._noise.keys():
            room = steepness(slopes(tones[start]))
            sharp = room >= np.percentile(room[::2, ::2], 90)
            self._noise[start] = _change(tones[start], tones[start + lag], room, sharp)
        wobble = np.percentile(
            [_change(crops[n], crops[n + lag], steep, edges) for n in starts], 25
        )
        return float(wobble / (np.percentile([self._noise[n] for n in starts], 25) + 0.03))


def _change(before: Tones, after: Tones, steep: Tones, edges: Tones) -> float:
    change = steepness(slopes(before.astype(np.float32) - after)[edges])
    return float(np.percentile(change / (steep[edges] + 1), 40))


def _doublings(ratio: float) -> float:
    return float(np.log2(np.clip(ratio, 1, 4)))
