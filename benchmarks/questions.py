"""Run the four shipped sweeps, print their comparisons, and draw the plots of docs/questions.md.

python benchmarks/questions.py [--out runs] [--jobs N] [--seeds N] [QUESTION...]
"""

import argparse
from itertools import repeat
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from ontogeny.agent.experiments import findings, plots
from ontogeny.agent.experiments.report import Painter
from ontogeny.agent.experiments.running import run_sweep
from ontogeny.agent.experiments.sweeps import load_sweep
from ontogeny.agent.report.curves import INK, STYLE

PICTURES = Path(__file__).parents[1] / "docs" / "questions"
ERROR = ("evaluate", "reach", "error_mm")


def curves(results, axes):
    Painter(results).curves(ERROR, axes)
    axes.legend(frameon=False)
    axes.set_title("▲ cannot reach at all", loc="left", fontsize=9, color=INK)


def seeds(results, axes):
    Painter(results).seeds(findings.of_measure(results, *ERROR), axes)


def by_rule_and_gears(results, axes):
    """Draw each robot where it left exploration, with a cross if it was never promoted."""
    conditions, every = results.index["conditions"], []
    rules = list(dict.fromkeys(each["family"] for each in conditions))
    gears = list(dict.fromkeys(each["factors"]["body.backlash_deg"] for each in conditions))
    for each in conditions:
        errors = results.per_seed(each["name"], "evaluate", "error_mm", "reach", np.median)
        passed = results.per_seed(each["name"], "stage", "passed", "exploration")
        rule, gear = rules.index(each["family"]), gears.index(each["factors"]["body.backlash_deg"])
        places = gear + 0.27 * (rule - 1) + np.linspace(-0.08, 0.08, len(errors))
        every += zip(places, errors.values(), map(passed.get, errors), repeat(rule))
    plots.fit_scale(axes, np.array([error for _, error, _, _ in every]))
    for place, error, promoted, rule in every:
        height, mark = min(error, axes.get_ylim()[1]), "o" if promoted else "x"
        axes.plot(place, height, mark, color=plots.COLOURS[rule], ms=5, clip_on=False)
    for rule, colour in zip(rules, plots.COLOURS, strict=False):
        axes.plot([], [], "o", color=colour, label=f"promoted by {rule}")
    axes.plot([], [], "x", color=INK, label="never promoted")
    axes.set_xticks(range(len(gears)), gears)
    axes.set_xlabel("backlash [degrees]")
    axes.legend(frameon=False, loc="upper left")


QUESTIONS = {"promotion": by_rule_and_gears, "staging": curves, "acuity": seeds, "babbling": seeds}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("questions", nargs="*", default=list(QUESTIONS))
    parser.add_argument("--out", type=Path, default=Path("runs"))
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--seeds", type=int)
    parser.add_argument("--pictures", type=Path, default=PICTURES)
    options = parser.parse_args()
    options.pictures.mkdir(exist_ok=True)
    for name in options.questions:
        sweep = load_sweep(name, seeds=options.seeds)
        results = run_sweep(sweep, options.out / f"sweep-{name}", options.jobs)
        print(f"\n{name}: {findings.headline(results)} {results.cpu_s / 60:.1f} core-minutes")
        if results.stopped:
            return
        print(findings.as_text(findings.compare(results)), flush=True)
        with matplotlib.rc_context(STYLE):
            canvas = Figure(figsize=(6.4, 3), layout="constrained")
            QUESTIONS[name](results, axes := canvas.add_subplot())
            axes.set_ylabel("open-loop reach error [mm]")
            canvas.savefig(options.pictures / f"{name}.png", dpi=130)


if __name__ == "__main__":
    main()
