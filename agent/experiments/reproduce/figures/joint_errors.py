"""Gesture paper, Table 1."""

from matplotlib.figure import Figure

from ontogeny.agent.experiments.reproduce.figures import findings as f
from ontogeny.agent.experiments.reproduce.figures import measured as m
from ontogeny.agent.experiments.results import Results

TABLE_1 = {1: 0.036, 2: 0.036, 3: 3.6, 4: 3.6}
"""[deg^2] For each joint."""
_MAPS = {
    "papers_arm": ("paper's arm", m.PAPERS),
    "papers_arm_tilted": ("tilts 15° to 60°", m.CONTROL),
    "full_arm": ("on our robot", m.OTHERS[0]),
    "chain": ("default", m.DEFAULT),
}
_SETUP = """\
The paper's arm was a simulated linkage under orthographic projection, and so is this one: a
perceptron for each joint, with the forearm turned by the learned shoulder angles. The paper gives
no ranges, samples or network size, nor says whether its error is on fresh postures. Ours has
headings within 80°, tilts from 0° to 80°, 1,000 samples, 20 hidden units and fresh postures. Our
robot's joints have other axes than the paper's, so its rows are not judged: there `full_arm` and
the default are given the true limbs of 30 gestures.
"""


def _findings(results: Results) -> list[f.Finding]:
    got, rows = m.Measured(results, "table1", "joint_errors"), []
    for joint, published in TABLE_1.items():
        own, tilted, robot, chain = (got.mean(group, f"joint_{joint}_deg2") for group in _MAPS)
        what = f"Joint {joint}, mean squared error, deg²"
        rows += [
            f.number(what, f"{published:g}", "3.3, Table 1", f.about(published), own, None),
            f.control("with tilts from 15° to 60°", tilted),
            f.Finding(f"Joint {joint} on our robot, deg²", robot, chain, published=""),
        ]
    return rows


def _draw(results: Results, figure: Figure) -> None:
    got = m.Measured(results, "table1", "joint_errors")
    panels = figure.subplots(1, len(TABLE_1), sharey=True)
    for axes, (joint, published) in zip(panels, TABLE_1.items(), strict=True):
        got.dots(axes, f"joint_{joint}_deg2", _MAPS)
        m.mark_published(axes, published)
        axes.set(title=f"Joint {joint}", yscale="log")
        axes.tick_params(axis="x", rotation=40, labelrotation_mode="xtick")
    panels[0].set_ylabel("mean squared error (deg²)")


FIGURE = m.Reproduction(
    "table1",
    "The perceptrons' error at each joint (gesture paper, Table 1)",
    _SETUP,
    _findings,
    _draw,
    needs=("sklearn",),
    height=3.2,
)
