"""Roadmap paper, section III-B and Fig. 7."""

from matplotlib.figure import Figure

from ontogeny.agent.experiments.reproduce.figures import findings as f
from ontogeny.agent.experiments.reproduce.figures import measured as m
from ontogeny.agent.experiments.reproduce.figures.static_map import MAPS
from ontogeny.agent.experiments.results import Results

ERROR_MM = 80
_STRAIGHT = 0.95, float("inf")
"""The R squared that counts as almost linear."""
_SETUP = """\
The head fixates a point above a toy, and the map of Fig. 2 sends the hand there; the referee
measures the miss. The servo starts 80 mm away, as the paper's did, with a fixed head, four joints,
the paper's features (mean place and disparity) and Broyden's rule at its rate of 0.1. The paper
leaves h(.) open; ours asks for 3 px an iteration, so an exact Jacobian would give a straight line.
The default uses all seven joints, and corrects the whole error at once.
"""


def _findings(results: Results) -> list[f.Finding]:
    reach, servo = (m.Measured(results, "fig7", name) for name in ("open_loop", "closing"))
    return [
        f.number(
            "Open-loop error, mm",
            "about 80",
            "III-B",
            f.about(ERROR_MM),
            reach.mean("minimum_order", "error_mm"),
            reach.mean("chain", "error_mm"),
        ),
        f.control("the same from 25 samples", reach.mean("minimum_order_25", "error_mm")),
        f.Finding(
            "Reaches made, and not refused as unsafe",
            reach.share("minimum_order", "moved"),
            reach.share("chain", "moved"),
        ),
        f.happens(
            "The servo closes 80 mm to 5",
            "it converges",
            "Fig. 7",
            servo.share("broyden", "closed"),
            servo.share("chain", "closed"),
            "mostly",
        ),
        f.Finding(
            "Iterations to do so",
            servo.mean("broyden", "iterations"),
            servo.mean("chain", "iterations"),
        ),
        f.control("the chain's Jacobian at the same pace", servo.mean("paced_chain", "iterations")),
        f.number(
            "R² of a line through the errors (0.95 agrees)",
            "almost linear",
            "III-B, Fig. 7",
            _STRAIGHT,
            servo.mean("broyden", "straightness"),
            None,
        ),
    ]


def _draw(results: Results, figure: Figure) -> None:
    reach, servo = (m.Measured(results, "fig7", name) for name in ("open_loop", "closing"))
    left, right = figure.subplots(1, 2)
    reach.dots(left, "error_mm", MAPS)
    m.mark_published(left, ERROR_MM)
    left.set(title="Open-loop error, for each robot", ylabel="mm", ylim=0)
    servo.curve(right, "paced_chain", "gap_mm", "chain at the same pace", m.CONTROL)
    servo.curve(right, "broyden", "gap_mm", "Broyden", m.PAPERS)
    servo.curve(right, "chain", "gap_mm", "default", m.DEFAULT)
    right.set(title="Closing 80 mm by sight", xlabel="iteration", ylabel="true error (mm)")
    right.set(xlim=(0, 35), ylim=0)
    right.legend()


FIGURE = m.Reproduction(
    "fig7",
    "Reaching, then servoing (roadmap paper, Fig. 7)",
    _SETUP,
    _findings,
    _draw,
)
