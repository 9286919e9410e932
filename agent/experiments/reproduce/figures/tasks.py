"""Roadmap paper, Figs. 11, 14 and 15."""

import numpy as np
from matplotlib.figure import Figure
from PIL import Image

from ontogeny.agent.experiments.reproduce.figures import findings as f
from ontogeny.agent.experiments.reproduce.figures import measured as m
from ontogeny.agent.experiments.reproduce.protocols.task_replay import STRIPS
from ontogeny.agent.experiments.results import Results

STEPS = 7
_WAYS = "papers", "chain"
_TITLES = (
    "What the left eye saw at each grasp and release that the first robot found (Figs. 11 and 14)",
    "That robot at each of its own, from another layout, with the papers' methods (Fig. 15)",
)
_SETUP = """\
Each robot watches two cubes change places in three moves, and one cube move to a new spot, and
repeats each from another layout. Both columns segment with the paper's two-state machine, which is
our default; an event counts if it is within 1 s of the true one. To repeat, the reproduction
reaches by `minimum_order` and servos by `broyden` at a rate of 0.1, as docs/methods.md has them, on
all seven joints; the short moves down and up are the chain's. The paper's objects lay in a vertical
plane, and its third move was the metric one. Ours lie on a table, and the caregiver's hand wears a
coloured ball.
"""


def _findings(results: Results) -> list[f.Finding]:
    got = m.Measured(results, "task", "task_replay")

    def shown_once(what: str, place: str, task: list[str], measure: str) -> f.Finding:
        ours, default = (got.share([f"{way}_{t}" for t in task], measure) for way in _WAYS)
        return f.happens(what, "yes, shown once", place, ours, default, "mostly")

    def timed(what: str, measure: str) -> f.Finding:
        return f.Finding(what, got.mean("papers_swap", measure), got.mean("chain_swap", measure))

    both = ["swap", "shift"]
    steps = (got.values(f"{way}_swap", "steps") for way in _WAYS)
    ours, default = (f.Share(each.count(STEPS), len(each)) for each in steps)
    return [
        shown_once("Every grasp and release is found, and no other", "Fig. 11", both, "segmented"),
        timed("Error in their times, s", "timing_s"),
        f.happens("Three moves are told in seven steps", "7 steps", "V-C", ours, default, "mostly"),
        shown_once(
            "A move that changes no relation gets a metric goal", "V-C", ["shift"], "metric_goal"
        ),
        shown_once("The three moves are repeated", "Fig. 15", ["swap"], "repeated"),
        shown_once("The metric move is repeated, within 2 cm", "Fig. 15", ["shift"], "repeated"),
        timed("Seconds to watch and repeat three moves", "duration_s"),
    ]


def _draw(results: Results, figure: Figure) -> None:
    got = m.Measured(results, "task", "task_replay")
    for axes, name, title in zip(figure.subplots(2, 1), STRIPS, _TITLES, strict=True):
        axes.set_axis_off()
        if file := got.file(name):
            with Image.open(file) as strip:
                axes.imshow(np.asarray(strip))
            axes.set_title(title)


FIGURE = m.Reproduction(
    "task",
    "Segmenting and repeating a task (roadmap paper, Figs. 11, 14 and 15)",
    _SETUP,
    _findings,
    _draw,
    height=2.8,
)
