"""`ontogeny sweep`."""

import time
from pathlib import Path
from typing import Annotated

import typer

from ontogeny.agent.cli.output import Json, Plugins, finish

Jobs = Annotated[
    int | None,
    typer.Option(min=1, max=1024, metavar="N", help="How many at once.  [default: every core]"),
]
Cluster = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler, as tcp://HOST:8786.")
]


def sweep(
    file: Annotated[str, typer.Argument(help="A sweep file, or a shipped sweep's name.")],
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Its folder, new or to resume.  [default: under ./runs]"),
    ] = None,
    jobs: Jobs = None,
    cluster: Cluster = None,
    seeds: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Seeds 0 to N-1, in place of the file's.")
    ] = None,
    only: Annotated[
        list[str] | None, typer.Option(metavar="CONDITION", help="Leave out all other conditions.")
    ] = None,
    retry: Annotated[bool, typer.Option("--retry", help="Do the failed runs again.")] = False,
    plugins: Plugins = None,
    as_json: Json = False,
) -> None:
    """Run many seeds in many conditions, and compare them."""
    started = time.monotonic()
    from ontogeny.agent.curriculum.status import clock
    from ontogeny.agent.experiments import findings
    from ontogeny.agent.experiments.results import REPORT, TABLE
    from ontogeny.agent.experiments.running import run_sweep
    from ontogeny.agent.experiments.sweeps import load_sweep
    from ontogeny.agent.runs.brains import RUNS

    loaded = load_sweep(file, plugins or [], {"seeds": seeds} if seeds else {})
    out = out or RUNS / f"sweep-{loaded.name}"
    results = run_sweep(loaded.only(only) if only else loaded, out, jobs, cluster, retry=retry)
    failed = [run for run in results.runs if run.status == "failed"]
    wall_s = round(time.monotonic() - started, 2)
    summary, comparisons = findings.headline(results), findings.compare(results)
    lines = [findings.as_text(comparisons), summary, results.caution]
    if failed:
        first = failed[0]
        lines.append(f"First failure ({first.condition}, seed {first.seed}): {first.error}")
        lines.append("To do the failed runs again, add --retry.")
    if results.stopped:
        lines.append("To go on, give the same command again.")
    lines.append(f"Took {clock(wall_s)}. Table: {out / TABLE}  Report: {out / REPORT}")
    result = {
        "summary": summary,
        "runs": [run.summary() for run in results.runs],
        "comparisons": findings.as_json(comparisons),
        "caution": results.caution or None,
        "reused_jobs": results.reused,
        "wall_s": wall_s,
        "cpu_s": round(results.cpu_s, 2),
        "out": str(out),
        "csv": str(out / TABLE),
        "report": str(out / REPORT),
    }
    finish(result, "\n".join(filter(None, lines)), not (failed or results.stopped), as_json)
