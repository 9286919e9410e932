"""Roadmap paper, Fig. 4."""

from matplotlib.figure import Figure

from ontogeny.agent.experiments.reproduce.figures import findings as f
from ontogeny.agent.experiments.reproduce.figures import measured as m
from ontogeny.agent.experiments.results import Results

AMPLITUDE, RECOVERY, SWITCH = (20, 30), 30, 50
_PLACE = "II-B3, Fig. 4"
_LEARNED = {"broyden": "Broyden", "correlation": "correlation", "direct_inverse": "direct inverse"}
_ONLINE, _OFFLINE = ([f"{name}_{when}" for name in _LEARNED] for when in ("online", "offline"))
_NAMES = {"analytic": "analytic, given the nominal geometry"} | {
    f"{name}_{when}": f"{label} {when}"
    for when in ("offline", "online")
    for name, label in _LEARNED.items()
}
_SWIFT = ["broyden_online", "correlation_online"]
_THROWN = "perturbation_px"
_BACK = "recovered_after", "kept_in_sight"
"""A servo that has lost a marker has no time to recover in."""
_SETUP = """\
Seven joints centre the hand's markers in one fixed image from 70 px away. At iteration 50 they also
turn it by about 40°, in the null space of centring. Every estimator first learns from 250 simple
motions about another posture, and the online ones go on learning: Broyden's at the paper's rate of
0.1, and the least squares at the best of three rates of forgetting on other robots. The paper gives
no image size, turn or gain. Our image is 320 px wide, and the gain of 0.1 was chosen to centre the
hand before iteration 50, as the paper's did. Recovery ends below 1 px, and counts as 100 iterations
if it has not come by then. A trial in which a marker goes out of sight has not recovered; it gives
the largest perturbation seen, and no time. The analytic Jacobian is given the nominal geometry,
from which each robot differs by up to 10% in its links and lenses and 3° in its zeros. The default
is the learned chain's Jacobian in the same control law.
"""


def _findings(results: Results) -> list[f.Finding]:
    got = m.Measured(results, "fig4", "perturbation")
    thrown, back = got.mean("chain", _THROWN), got.mean("chain", *_BACK)
    return [
        *(
            f.number(f"Perturbation, px: {name}", "20 to 30", _PLACE, AMPLITUDE, ours, thrown)
            for group, name in _NAMES.items()
            for ours in [got.mean(group, _THROWN)]
        ),
        f.control(
            "analytic, with each joint's zero 10° out", got.mean("analytic_miscalibrated", _THROWN)
        ),
        f.control("Broyden online, with half the turn", got.mean("broyden_online_slight", _THROWN)),
        *(
            f.number(what, "30", _PLACE, f.about(RECOVERY), got.mean(group, *_BACK), back)
            if group in _SWIFT
            else f.Finding(what, got.mean(group, *_BACK), back)
            for group, name in _NAMES.items()
            for what in [f"Iterations to recover: {name}"]
        ),
        f.control(
            "analytic, with each joint's zero 10° out", got.mean("analytic_miscalibrated", *_BACK)
        ),
        f.exceeds(
            "Iterations to recover: offline less online",
            "offline is worse",
            "II-B3",
            got.seeds(_OFFLINE, *_BACK),
            got.seeds(_ONLINE, *_BACK),
        ),
        f.exceeds(
            "Iterations to recover: analytic less Broyden and correlation online",
            "analytic is worse",
            "II-B3",
            got.seeds("analytic", *_BACK),
            got.seeds(_SWIFT, *_BACK),
        ),
        f.exceeds(
            "Perturbation, px: Broyden less correlation, online",
            "correlation is better",
            "II-B3",
            got.seeds("broyden_online", _THROWN),
            got.seeds("correlation_online", _THROWN),
        ),
        f.happens(
            "Online methods recover",
            "all solve the task",
            "II-B3",
            got.share(_ONLINE, "recovered"),
            got.share("chain", "recovered"),
            "always",
        ),
        f.Finding(
            "The markers stay in sight throughout",
            got.share(list(_NAMES), "kept_in_sight"),
            got.share("chain", "kept_in_sight"),
        ),
        f.Finding(
            "Iterations to centre at first, which the gain sets",
            got.mean(list(_NAMES), "centred_after"),
            got.mean("chain", "centred_after"),
            "under 50",
            "II-B3",
        ),
    ]


def _draw(results: Results, figure: Figure) -> None:
    got = m.Measured(results, "fig4", "perturbation")
    panels = figure.subplots(1, 2, sharex=True, sharey=True)
    for axes, when in zip(panels, ("offline", "online"), strict=True):
        for (name, label), colour in zip(_LEARNED.items(), (m.PAPERS, *m.OTHERS), strict=True):
            dashes = {"correlation": "--", "direct_inverse": ":"}.get(
                name, "-"
            )  # They may coincide.
            got.curve(axes, f"{name}_{when}", "centring_px", label, colour, dashes)
        got.curve(axes, "analytic", "centring_px", "analytic (nominal geometry)", m.CONTROL)
        got.curve(axes, "chain", "centring_px", "default", m.DEFAULT)
        m.mark_published(axes, *AMPLITUDE)
        axes.axvline(SWITCH, color="black", linewidth=0.8)
        axes.set(title=f"Learned {when}", xlabel="iteration (rotation starts at the line)")
    panels[0].set(ylabel="centring error (px)", ylim=(0, 35), xlim=(0, 120))
    figure.legend(*panels[1].get_legend_handles_labels(), loc="outside lower center", ncols=6)


FIGURE = m.Reproduction(
    "fig4",
    "Perturbation under task sequencing (roadmap paper, Fig. 4)",
    _SETUP,
    _findings,
    _draw,
    height=3.3,
)
