"""`ontogeny reproduce`."""

import time
from pathlib import Path
from typing import Annotated

import typer

from ontogeny.agent.cli.output import Json
from ontogeny.agent.cli.sweep import Cluster, Jobs, conclude


def reproduce(
    names: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[NAME]...",
            help="Any of fig2, fig4, fig5, fig7, task, table1, imitation.  [default: all]",
        ),
    ] = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Its folder, new or to resume.")] = Path(
        "runs/reproduce"
    ),
    jobs: Jobs = None,
    cluster: Cluster = None,
    seeds: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="How many robots.  [default: 8]"),
    ] = None,
    retry: Annotated[bool, typer.Option("--retry", help="Do the failed runs again.")] = False,
    as_json: Json = False,
) -> None:
    """Repeat the two papers' experiments, and set their results beside ours."""
    started = time.monotonic()
    from ontogeny.agent.experiments.reproduce.catalogue import chosen, sweep_for
    from ontogeny.agent.experiments.reproduce.report import Comparison
    from ontogeny.agent.experiments.running import run_sweep

    sweep = sweep_for(chosen(names or []), seeds)
    results = run_sweep(sweep, out, jobs, cluster, report=False, retry=retry)
    comparison = Comparison(results)
    comparison.write()
    result = {"claims": comparison.headline, "findings": comparison.as_json()}
    conclude(results, started, [comparison.as_text(), comparison.headline], result, as_json)
