"""`ontogeny sweep`."""

import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NoReturn

import typer

from ontogeny.agent.cli.output import Json, Plugins, finish

if TYPE_CHECKING:
    from ontogeny.agent.experiments.results import Results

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
        int | None, typer.Option(min=1, metavar="N", help="Use N seeds, starting with the file's.")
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
    from ontogeny.agent.experiments import findings
    from ontogeny.agent.experiments.running import run_sweep
    from ontogeny.agent.experiments.sweeps import load_sweep
    from ontogeny.agent.runs.brains import RUNS

    loaded = load_sweep(file, plugins or [], seeds=seeds)
    out = out or RUNS / f"sweep-{loaded.name}"
    results = run_sweep(loaded.only(only) if only else loaded, out, jobs, cluster, retry=retry)
    comparisons = findings.compare(results)
    found = {"comparisons": findings.as_json(comparisons)}
    conclude(results, started, [findings.as_text(comparisons)], found, as_json)


def conclude(
    results: "Results", started: float, lines: list[str], result: dict[str, Any], as_json: bool
) -> NoReturn:
    """Print what a command found, and then how its runs went and where they are."""
    from ontogeny.agent.curriculum.status import clock
    from ontogeny.agent.experiments.findings import headline
    from ontogeny.agent.experiments.results import REPORT, TABLE

    out, wall_s = results.out, round(time.monotonic() - started, 2)
    lines = [*lines, summary := headline(results), results.caution]
    if failed := next((run for run in results.runs if run.status == "failed"), None):
        lines.append(f"First failure ({failed.condition}, seed {failed.seed}): {failed.error}")
        lines.append("To do the failed runs again, add --retry.")
    if results.stopped:
        lines.append("To go on, give the same command again.")
    lines.append(f"Took {clock(wall_s)}. Table: {out / TABLE}  Report: {out / REPORT}")
    result = result | {
        "summary": summary,
        "runs": [run.summary() for run in results.runs],
        "caution": results.caution or None,
        "reused_jobs": results.reused,
        "wall_s": wall_s,
        "cpu_s": round(results.cpu_s, 2),
        "out": str(out),
        "csv": str(out / TABLE),
        "report": str(out / REPORT),
    }
    finish(result, "\n".join(filter(None, lines)), not (failed or results.stopped), as_json)
