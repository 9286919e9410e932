"""Run the four shipped sweeps, print their comparisons, and draw the plots of docs/questions.md.

python benchmarks/questions.py [--out runs] [--jobs N] [--seeds N] [QUESTION...]
"""

import argparse
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from ontogeny.agent.experiments import findings, plots
from ontogeny.agent.experiments.report import Painter
from ontogeny.agent.experiments.running import run_sweep
from ontogeny.agent.experiments.sweeps import load_sweep
from ontogeny.agent.report.curves import STYLE

PICTURES = Path(__file__).parents[1] / "docs" / "questions"
ERROR = ("evaluate", "reach", "error_mm")


def curves(results, axes):
    Painter(results).curves(ERROR, axes)
    axes.legend(frameon=False)


def seeds(results, axes):
    Painter(results).seeds(findings.of_measure(results, *ERROR), axes)


def error_against_age(results, axes):
    """Draw each robot where it was promoted: a colour for each rule, and open if it is worn."""
    rules = list(dict.fromkeys(each["family"] for each in results.index["conditions"]))
    every = []
    for each in results.index["conditions"]:
        errors = results.per_seed(each["name"], "evaluate", "error_mm", "reach", np.median)
        ages = results.per_seed(each["name"], "stage", "age_s", "exploration")
        colour = plots.COLOURS[rules.index(each["family"])]
        worn = each["factors"]["body.backlash_deg"] != "0"
        label = f"{each['family']}, {'worn' if worn else 'sound'}"
        style = {"color": colour, "mfc": "white" if worn else colour, "label": label}
        axes.plot([ages[seed] for seed in errors], list(errors.values()), "o", **style)
        every += errors.values()
    plots.fit_scale(axes, np.array(every))
    axes.set_xlabel("age on promotion [s]")
    axes.legend(frameon=False, loc="center left", bbox_to_anchor=(1, 0.5))


QUESTIONS = {"promotion": error_against_age, "staging": curves, "acuity": seeds, "babbling": curves}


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
        sweep = load_sweep(name, changes={"seeds": options.seeds} if options.seeds else {})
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
