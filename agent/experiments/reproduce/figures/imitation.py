"""Gesture paper, section 5.2 and Figs. 6 and 7."""

from matplotlib.figure import Figure

from ontogeny.agent.experiments.reproduce.figures import findings as f
from ontogeny.agent.experiments.reproduce.figures import measured as m
from ontogeny.agent.experiments.results import Results

_WAYS = {"3d": ("3D", m.PAPERS), "2d": ("2D", m.OTHERS[0]), "chain": ("default", m.DEFAULT)}
_SETTINGS = "flat", "turned"
_PARTS = {"hand_from_front_cm": "Hand, seen from the front", "elbow_cm": "Elbow"}
_SETUP = """\
The caregiver holds poses 1.6 m away, and the robot copies them from its left image alone: by the 3D
transform and `full_arm`, or by the 2D transform and `free_elbow`. Flat poses lie in the plane of a
caregiver who faces it; turned ones come toward it from one who is turned 35°. As in the paper, the
person's build and scale are known, the shoulders stay put, and no limb points away. Joints are
found by coloured balls and not by skin. The paper gives pictures and no numbers. The default sees
with both eyes, is told nothing of the person, and uses the chain. Errors are the referee's, on the
robot's own arm.
"""


def _findings(results: Results) -> list[f.Finding]:
    got = m.Measured(results, "imitation", "imitation")
    hand, elbow = _PARTS
    return [
        *(
            f.Finding(
                f"{part}, cm: {_WAYS[way][0]}, {setting}",
                got.mean(f"{way}_{setting}", measure),
                got.mean(f"chain_{setting}", measure),
            )
            for measure, part in _PARTS.items()
            for setting in _SETTINGS
            for way in ("3d", "2d")
        ),
        f.exceeds(
            "Elbow, flat, cm: 2D less 3D",
            "2D's elbow differs",
            "5.2, Fig. 7",
            got.seeds("2d_flat", elbow),
            got.seeds("3d_flat", elbow),
        ),
        f.exceeds(
            "2D, flat, cm: elbow less hand",
            "2D still gets the hand",
            "5.2, Fig. 7",
            got.seeds("2d_flat", elbow),
            got.seeds("2d_flat", hand),
        ),
        f.exceeds(
            "Hand, turned, cm: 2D less 3D",
            "2D assumes a flat gesture",
            "4.2",
            got.seeds("2d_turned", hand),
            got.seeds("3d_turned", hand),
        ),
    ]


def _draw(results: Results, figure: Figure) -> None:
    got = m.Measured(results, "imitation", "imitation")
    groups = {
        f"{way}_{setting}": (f"{label}\n{setting}", colour)
        for setting in _SETTINGS
        for way, (label, colour) in _WAYS.items()
    }
    panels = figure.subplots(1, 2, sharey=True)
    for axes, (measure, part) in zip(panels, _PARTS.items(), strict=True):
        got.dots(axes, measure, groups)
        axes.set_title(part)
    panels[0].set(ylabel="error, for each robot (cm)", ylim=0)


FIGURE = m.Reproduction(
    "imitation",
    "2D against 3D imitation (gesture paper, Figs. 6 and 7)",
    _SETUP,
    _findings,
    _draw,
    needs=("sklearn",),
)
