"""`ontogeny log`: inspecting a run's tick log."""

from __future__ import annotations

import io
import sys
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from ontogeny.agent.cli.output import Json, finish, show

if TYPE_CHECKING:
    from ontogeny.agent.runs.reader import Log

app = typer.Typer(no_args_is_help=True, help="Inspect a run's tick log, even while it runs.")

_LAST = 2**53


def _number(name: str, text: str, metavar: str = "TICK") -> Any:
    return typer.Option(name, metavar=metavar, min=0, max=_LAST, help=text)


RunPath = Annotated[Path, typer.Argument(metavar="RUN", help="A run's folder.")]
Tick = Annotated[int | None, _number("--tick", "A tick, counted from 0.")]
Time = Annotated[float | None, _number("--time", "A time on the robot's clock.", "SECONDS")]
First = Annotated[int | None, _number("--from", "The first tick.")]
Last = Annotated[int | None, _number("--to", "The last tick.")]
Trial = Annotated[int | None, _number("--trial", "A trial, counted from 1 over the run.", "N")]
Stage = Annotated[str | None, typer.Option("--stage", metavar="NAME", help="Only this stage.")]
Aside = Annotated[int, _number("--aside", "Read the ticks that the Nth resume set aside.", "N")]
Status = Literal["running", "success", "failure", "halted", "idle"]


@app.command("summary")
def summarise(run: RunPath, aside: Aside = 0, as_json: Json = False) -> None:
    """Stages, trials, the commonest failures, time per node, and ticks that overran."""
    from ontogeny.agent.runs import text
    from ontogeny.agent.runs.folder import is_live
    from ontogeny.agent.runs.reader import Log

    with Log(run, aside) as log:
        summary = log.summary() | {"live": is_live(log.path.parent)}
    finish(summary, text.summary(summary, str(run)), True, as_json)


@app.command("show")
def show_ticks(
    run: RunPath,
    tick: Tick = None,
    time: Time = None,
    node: Annotated[
        str | None,
        typer.Option("--node", metavar="NAME", help="A name, kind, path, or pattern with *."),
    ] = None,
    status: Annotated[
        Status | None, typer.Option("--status", case_sensitive=False, help="Only this status.")
    ] = None,
    stage: Stage = None,
    trial: Trial = None,
    first: First = None,
    last: Last = None,
    limit: Annotated[int, _number("--limit", "The most changes to list; 0 for all.", "N")] = 200,
    follow: Annotated[
        bool, typer.Option("--follow", "-f", help="List changes as they come, until the run ends.")
    ] = False,
    aside: Aside = 0,
    as_json: Json = False,
) -> None:
    """The tree as it stood at a tick (by default the last), or with filters a list of changes."""
    from ontogeny.agent.runs import following, moments, text
    from ontogeny.agent.runs.reader import Log
    from ontogeny.hardware.documents import BadInput

    tick = _tick(tick, time)
    ranged = follow or any(option is not None for option in (stage, trial, first, last))
    if tick is not None and ranged:
        raise BadInput("a tick or time goes with no --stage, --trial, --from, --to or --follow")
    statuses = (status,) if status else moments.NEWSWORTHY
    with Log(run, aside) as log:
        if follow:
            for change in following.follow(log, node, statuses, first, last, stage, trial):
                show(change, text.change(change), as_json)
                sys.stdout.flush()
            return
        nodes = None if node is None else moments.named(log, node)
        if tick is not None or not (ranged or node or status):
            moment = _narrowed(log, log.at(tick), nodes, status)
            finish(moment, text.moment(moment, whole=not (node or status)), True, as_json)
        history = moments.history(log, log.select(first, last, stage, trial), nodes, statuses)
        changes = list(islice(history, limit + 1 if limit else None))
    more = changes.pop()["tick"] if 0 < limit < len(changes) else None
    finish({"changes": changes, "more_from": more}, text.changes(changes, more), True, as_json)


@app.command("why")
def explain(
    run: RunPath,
    tick: Tick = None,
    time: Time = None,
    trial: Trial = None,
    frames: Annotated[
        Path | None,
        typer.Option("--frames", metavar="FOLDER", help="Save what the cameras saw around it."),
    ] = None,
    aside: Aside = 0,
    as_json: Json = False,
) -> None:
    """Follow a failed tick or trial (by default the last) down to the leaves that caused it."""
    from ontogeny.agent.runs import export, text
    from ontogeny.agent.runs.reader import Log
    from ontogeny.hardware.documents import BadInput

    tick = _tick(tick, time)
    if tick is not None and trial is not None:
        raise BadInput("give a tick, a time or a trial, and only one of them")
    with Log(run, aside) as log:
        answer = log.why(tick, trial)
        if frames:
            saved = export.frames(log, answer.get("frames", []), frames)
            answer["files"] = [str(path) for path in saved]
    finish(answer, text.why(answer), True, as_json)


@app.command("diff")
def compare(
    a: Annotated[Path, typer.Argument(metavar="A", help="A run's folder.")],
    b: Annotated[Path, typer.Argument(metavar="B", help="Another.")],
    as_json: Json = False,
) -> None:
    """The first tick at which two runs part, and what differed, wall times aside."""
    from ontogeny.agent.runs import diff, text
    from ontogeny.agent.runs.reader import Log

    with Log(a) as left, Log(b) as right:
        result = diff.compare(left, right)
    finish(result, text.diff(result, str(a), str(b)), True, as_json)


@app.command("export")
def export_table(
    run: RunPath,
    table: Annotated[
        str | None,
        typer.Option(
            "--table", metavar="NAME", help="ticks (default), nodes, blackboard, trials or events."
        ),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option("--out", metavar="FILE", help="A .csv or .jsonl file, or a folder for all."),
    ] = None,
    form: Annotated[
        Literal["csv", "jsonl"] | None,
        typer.Option("--format", case_sensitive=False, help="By default as --out ends, or csv."),
    ] = None,
    stage: Stage = None,
    trial: Trial = None,
    first: First = None,
    last: Last = None,
    aside: Aside = 0,
    as_json: Json = False,
) -> None:
    """Write a table as CSV or JSON Lines, to a file or to standard output."""
    from ontogeny.agent.runs import export
    from ontogeny.agent.runs.reader import Log

    with Log(run, aside) as log:
        stretches = log.select(first, last, stage, trial)
        if out is None:
            if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
                sys.stdout.reconfigure(encoding="utf-8")
            export.write(log, table or "ticks", stretches, "json" if as_json else form, sys.stdout)
            return
        written = export.save(log, table, stretches, form, out)
    lines = [
        f"{each['rows']:,} row{'s' * (each['rows'] != 1)} of {each['table']} in {each['file']}"
        for each in written
    ]
    result = {"rows": sum(each["rows"] for each in written), "files": written}
    finish(result, "\n".join(lines), True, as_json)


def _tick(tick: int | None, time: float | None) -> int | None:
    from ontogeny.agent.runs.moments import tick_at
    from ontogeny.hardware.documents import BadInput

    if time is None:
        return tick
    if tick is not None or not time >= 0:
        raise BadInput("give either --tick, or --time in seconds")
    return tick_at(time)


def _narrowed(
    log: Log, moment: dict[str, Any], nodes: set[int] | None, status: str | None
) -> dict[str, Any]:
    paths = None if nodes is None else {log.node(id_).path for id_ in nodes}
    wanted = "idle" if status == "halted" else status
    chosen = [
        node
        for node in moment["nodes"]
        if (paths is None or node["path"] in paths) and wanted in (None, node["status"])
    ]
    return moment | {"nodes": chosen}
