"""Roadmap paper, Fig. 5."""

import math

from matplotlib.figure import Figure

from ontogeny.agent.experiments.reproduce.figures import findings as f
from ontogeny.agent.experiments.reproduce.figures import measured as m
from ontogeny.agent.experiments.results import Results

_PLACE, _WORST = "II-B3, Fig. 5", "worst_log10_condition"
_LAWS = {
    "sequence": ("in\nsequence", m.PAPERS),
    "at_once": ("all at\nonce", m.OTHERS[0]),
    "classical": ("classical", m.OTHERS[1]),
    "chain": ("default", m.DEFAULT),
}
_HASTY = {
    "sequence_hasty": ("seq.\nrate 1", m.CONTROL),
    "classical_hasty": ("class.\nrate 1", m.CONTROL),
}
_SETUP = """\
Broyden's rule, at the paper's rate of 0.1, learns while the hand is servoed in all six degrees of
freedom from the starts of Fig. 4. The paper's text names only two of its four tasks; ours are
centring, rotation, zoom and perspective of three markers in one image. The classical servo
regulates the markers' coordinates. A condition number depends on the features, so all are taken in
the four tasks', in pixels. A servo converges when each task is within 2 px, in at most 150
iterations. The default is the learned chain's Jacobian, in sequence.
"""


def _findings(results: Results) -> list[f.Finding]:
    got = m.Measured(results, "fig5", "conditioning")
    worst, converges = got.mean("chain", _WORST), got.share("chain", "converged")
    what = "Worst condition number, log10"
    return [
        f.Finding(f"{what}: four tasks in sequence", got.mean("sequence", _WORST), worst),
        f.Finding(f"{what}: all four at once", got.mean("at_once", _WORST), worst),
        f.Finding(f"{what}: classical servo", got.mean("classical", _WORST), worst),
        f.exceeds(
            "The same: classical less sequence (0.3, or twice, agrees)",
            "classical is much worse",
            _PLACE,
            got.seeds("classical", _WORST),
            got.seeds("sequence", _WORST),
            by=math.log10(2),
        ),
        f.control("sequence, with an update rate of 1", got.mean("sequence_hasty", _WORST)),
        f.control("classical, with an update rate of 1", got.mean("classical_hasty", _WORST)),
        f.happens(
            "Sequencing converges",
            "yes",
            _PLACE,
            got.share("sequence", "converged"),
            converges,
            "mostly",
        ),
        f.happens(
            "The classical servo converges",
            "no",
            _PLACE,
            got.share("classical", "converged"),
            None,
            "seldom",
        ),
    ]


def _draw(results: Results, figure: Figure) -> None:
    got = m.Measured(results, "fig5", "conditioning")
    left, right = figure.subplots(1, 2)
    for law, (label, colour) in _LAWS.items():
        got.curve(left, law, "log10_condition", label.replace("\n", " "), colour)
    ylabel = "log₁₀ condition number"
    left.set(title="During the servo, and held once it ends", xlabel="iteration", ylabel=ylabel)
    left.legend(ncols=2)
    left.margins(y=0.3)
    got.dots(right, _WORST, _LAWS | _HASTY)
    right.set(title="At its worst, for each robot", ylabel=ylabel)


FIGURE = m.Reproduction(
    "fig5",
    "Condition numbers (roadmap paper, Fig. 5)",
    _SETUP,
    _findings,
    _draw,
)
