"""Roadmap paper, Fig. 2."""

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ontogeny.agent.experiments.reproduce.figures import findings as f
from ontogeny.agent.experiments.reproduce.figures import measured as m
from ontogeny.agent.experiments.results import Results

ERROR = 0.03
MAPS = {
    "minimum_order_25": ("LWPR\n25 samples", m.CONTROL),
    "minimum_order": ("LWPR\n150 samples", m.PAPERS),
    "chain": ("default", m.DEFAULT),
}
_OURS = "minimum_order"
_SETUP = """\
As in the paper, four arm joints are babbled while the head fixates the hand, LWPR learns three of
them from pan, tilt, vergence and the fourth, and the fourth descends the comfort cost, from a
posture about 0.5 rad away. The paper gives no number of samples; ours is 150, within 0.5 rad of one
posture. Its robot had elastic joints, and ours has none. The default is the learned chain on the
same four joints, from the 56 postures of its childhood.
"""


def _findings(results: Results) -> list[f.Finding]:
    got = m.Measured(results, "fig2", "static_map")
    saved = got.seeds(_OURS, "cost_saved")
    return [
        f.number(
            "Final error in the image, rad",
            "about 0.03",
            "II-A, Fig. 2",
            f.about(ERROR),
            got.mean(_OURS, "error_rad"),
            got.mean("chain", "error_rad"),
        ),
        f.control("the same from 25 samples", got.mean("minimum_order_25", "error_rad")),
        f.Finding(
            "Largest motion of a joint, rad", got.mean(_OURS, "amplitude_rad"), None, "0.5", "II-A"
        ),
        f.exceeds(
            "Fall in the comfort cost, rad²", "it falls", "Fig. 2", saved, dict.fromkeys(saved, 0)
        ),
        f.happens(
            "The hand ends in the image",
            "always",
            "II-A",
            got.share(_OURS, "in_view"),
            got.share("chain", "in_view"),
            "always",
        ),
    ]


def _draw(results: Results, figure: Figure) -> None:
    got = m.Measured(results, "fig2", "static_map")
    left, right = figure.subplots(1, 2)
    got.curve(left, _OURS, "cost", "LWPR", m.PAPERS)
    left.set(title="Descent on the redundant joint", xlabel="step", ylabel="comfort cost L (rad²)")
    left.xaxis.set_major_locator(MaxNLocator(integer=True))
    got.dots(right, "error_rad", MAPS)
    m.mark_published(right, ERROR)
    right.set(title="Final error, for each robot", ylabel="rad", ylim=0)


FIGURE = m.Reproduction(
    "fig2",
    "The static map (roadmap paper, Fig. 2)",
    _SETUP,
    _findings,
    _draw,
)
