"""Which results can be reproduced, and the sweep that does those asked for."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ontogeny.agent.experiments.format import SweepFile
from ontogeny.agent.experiments.reproduce.figures import (
    conditioning,
    imitation,
    joint_errors,
    reaching,
    sequencing,
    static_map,
    tasks,
)
from ontogeny.agent.experiments.reproduce.figures.measured import Reproduction
from ontogeny.agent.experiments.sweeps import Sweep, load_sweep
from ontogeny.hardware.documents import BadInput, read
from ontogeny.hardware.extras import require

SWEEP = Path(__file__).with_name("papers.yaml")
_MODULES = static_map, sequencing, conditioning, reaching, tasks, joint_errors, imitation
FIGURES: dict[str, Reproduction] = {module.FIGURE.name: module.FIGURE for module in _MODULES}
_ALSO = dict.fromkeys(["fig11", "fig14", "fig15"], "task")


def chosen(names: Sequence[str]) -> list[Reproduction]:
    """Return those named, or all, in the papers' order. `Fig. 2` is as good as `fig2`."""
    wanted = set()
    for name in names:
        plain = "".join(filter(str.isalnum, name.lower()))
        if (plain := _ALSO.get(plain, plain)) not in FIGURES:
            raise BadInput(f"there is no result '{name}'; choose from {', '.join(FIGURES)}")
        wanted.add(plain)
    return [figure for name, figure in FIGURES.items() if name in wanted or not names]


def sweep_for(figures: Sequence[Reproduction], seeds: int | None = None) -> Sweep:
    """Return the shipped sweep, cut down to some figures; or name the extra that they lack."""
    for figure in figures:
        for module in figure.needs:
            require(module, f"reproducing {figure.name}")
    conditions = read(SWEEP, SweepFile).data["conditions"]
    changes: dict[str, Any] = {"conditions": {f.name: conditions[f.name] for f in figures}}
    return load_sweep(SWEEP, changes=changes, seeds=seeds)
