"""`ontogeny status`, and what a person can do to a stage: `hold`, `promote`, `demote`."""

from pathlib import Path
from typing import Annotated

import typer

from ontogeny.agent.cli.output import Json, finish

Run = Annotated[Path, typer.Argument(help="The run's folder; it may be running.")]
Stage = Annotated[str, typer.Argument(help="The stage's name.")]
Why = Annotated[str, typer.Option("--why", "--reason", metavar="TEXT", help="For the record.")]
By = Annotated[str | None, typer.Option(metavar="NAME", help="Who decides.  [default: your login]")]


def status(run: Run, as_json: Json = False) -> None:
    """Say where a run stands, and why it has not advanced."""
    from ontogeny.agent.curriculum.status import RunStatus

    found = RunStatus.read(run)
    finish(found.as_json(), found.as_text(), True, as_json)


def hold(
    run: Run,
    stage: Stage,
    release: Annotated[bool, typer.Option("--release", help="Lift the hold.")] = False,
    why: Why = "",
    by: By = None,
    as_json: Json = False,
) -> None:
    """Keep a stage from being passed, however well it goes."""
    _request("release" if release else "hold", run, stage, why, by, as_json)


def promote(run: Run, stage: Stage, why: Why = "", by: By = None, as_json: Json = False) -> None:
    """Pass a stage on your own authority."""
    _request("promote", run, stage, why, by, as_json)


def demote(run: Run, stage: Stage, why: Why = "", by: By = None, as_json: Json = False) -> None:
    """Send the robot back to a stage, to pass it again on fresh trials."""
    _request("demote", run, stage, why, by, as_json)


def _request(action: str, run: Path, stage: str, why: str, by: str | None, as_json: bool) -> None:
    from ontogeny.agent.curriculum.status import RunStatus
    from ontogeny.agent.runs.manifest import resume_command

    found = RunStatus.read(run)
    found.request(action, stage, why, by)
    when = "before its next trial" if found.live else f"on `{resume_command(run)}`"
    text = f"Recorded: {action} {stage}. The run acts on it {when}."
    finish({"accepted": True} | found.as_json(), text, True, as_json)
