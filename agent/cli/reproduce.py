"""`ontogeny reproduce`."""

import time
from pathlib import Path
from typing import Annotated

import typer

from ontogeny.agent.cli.output import Json, finish
from ontogeny.agent.cli.sweep import Cluster, Jobs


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
        typer.Option(min=1, metavar="N", help="Seeds 0 to N-1, in place of the usual eight."),
    ] = None,
    retry: Annotated[bool, typer.Option("--retry", help="Do the failed runs again.")] = False,
    as_json: Json = False,
) -> None:
    """Repeat the two papers' experiments, and set their results beside ours."""
    started = time.monotonic()
    from ontogeny.agent.curriculum.status import clock
    from ontogeny.agent.experiments.reproduce.catalogue import chosen, sweep_for
    from ontogeny.agent.experiments.reproduce.report import Comparison
    from ontogeny.agent.experiments.results import REPORT, TABLE
    from ontogeny.agent.experiments.running import run_sweep

    sweep = sweep_for(chosen(names or []), seeds)
    results = run_sweep(sweep, out, jobs, cluster, report=False, retry=retry)
    comparison = Comparison(results)
    comparison.write()
    wall_s = round(time.monotonic() - started, 2)
    lines = [comparison.as_text(), comparison.headline, results.caution]
    if first := next((run for run in results.runs if run.error), None):
        lines.append(f"First failure ({first.condition}, seed {first.seed}): {first.error}")
        lines.append("To do the failed runs again, add --retry.")
    if results.stopped:
        lines.append("To go on, give the same command again.")
    lines.append(f"Took {clock(wall_s)}. Table: {out / TABLE}  Report: {out / REPORT}")
    result = {
        "summary": comparison.headline,
        "findings": comparison.as_json(),
        "runs": [run.summary() for run in results.runs],
        "caution": results.caution or None,
        "reused_jobs": results.reused,
        "wall_s": wall_s,
        "cpu_s": round(results.cpu_s, 2),
        "out": str(out),
        "csv": str(out / TABLE),
        "report": str(out / REPORT),
    }
    finish(result, "\n".join(filter(None, lines)), not comparison.unfinished, as_json)
