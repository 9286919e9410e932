"""`ontogeny play`."""

from __future__ import annotations

import sys
import traceback
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NoReturn

import typer

from ontogeny.agent.cli.company import Awake, company_of
from ontogeny.agent.cli.console import Console, NoBrowser, Port
from ontogeny.agent.cli.output import Json, Plugins, Set, finish, progress
from ontogeny.agent.cli.watching import Models

if TYPE_CHECKING:
    from ontogeny.agent.authoring.marking import Mark
    from ontogeny.agent.live.company import Company


def play(
    tree: Annotated[str, typer.Argument(help="A tree's file, or a shipped tree's name.")],
    brain: Annotated[
        str | None,
        typer.Option(metavar="RUN", help="A run, or `graduate`.  [default: the newest that can]"),
    ] = None,
    body: Annotated[
        str | None, typer.Option(metavar="NAME|FILE", help="The body.  [default: the brain's]")
    ] = None,
    scene: Annotated[
        str | None,
        typer.Option(
            metavar="NAME|FILE", help="What is set out.  [default: TREE.scene.yaml, or toys]"
        ),
    ] = None,
    seed: Annotated[
        int | None, typer.Option(min=0, max=2**63 - 1, help="Seed of the scene and the noise.")
    ] = None,
    ticks: Annotated[
        int | None,
        typer.Option(min=1, help="Tick exactly this often, starting again whenever the tree ends."),
    ] = None,
    inputs: Annotated[
        list[str] | None, typer.Option("--input", metavar="KEY=VALUE", help="Set a tree's input.")
    ] = None,
    fake: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NODE=RESULT",
            help="Replace a node, by name, kind or path, with `failure` or `running,success`.",
        ),
    ] = None,
    expect: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Judge the outcome by this file.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="RUN", help="The run's folder.  [default: under ./runs]")
    ] = None,
    log: Annotated[bool, typer.Option("--log/--no-log", help="Keep a run with its log.")] = True,
    console: Console = False,
    awake: Awake = False,
    port: Port = 0,
    no_browser: NoBrowser = False,
    models: Models = None,
    changes: Set = None,
    plugins: Plugins = None,
    as_json: Json = False,
) -> None:
    """Run one tree until it ends."""
    from ontogeny.agent.authoring.expectations import load_cases
    from ontogeny.agent.authoring.marking import Performance
    from ontogeny.agent.authoring.play import Setup
    from ontogeny.agent.runtime.signals import Stopped, stop_on_signals
    from ontogeny.hardware.documents import BadInput, assignments

    if out and not log:
        raise BadInput("--out asks for a log and --no-log for none; give one of them")
    company = company_of(console, awake, port, no_browser, models, plugins)
    if company.stays and (expect or not log):
        option = "--console" if console else "--awake"
        raise BadInput(f"{option} cannot go with {'--expect' if expect else '--no-log'}; drop one")
    beside = Path(tree).parent / f"{Path(tree).stem}.scene.yaml"
    if scene is None and Path(tree).is_file() and beside.is_file():
        progress(f"Using the scene {(scene := str(beside))}")
    options = {"brain": brain, "body": body, "scene": scene, "seed": seed, "ticks": ticks}
    setup = Setup.model_validate(
        {key: value for key, value in options.items() if value is not None}
        | {"inputs": assignments(inputs), "set": assignments(changes)}
        | {"fake": {node: str(result) for node, result in assignments(fake).items()}}
    )
    cases = load_cases(expect) if expect else {}
    asked = Performance(tree, setup, plugins or [], out, log, progress, cases, company)
    try:
        # What a plugin prints must not spoil the JSON.
        with stop_on_signals(), redirect_stdout(sys.stderr if as_json else sys.stdout):
            marks = list(asked.marks())
    except Stopped as stop:
        finish({"status": "stopped", "reason": str(stop)}, f"Halted: {stop}.", False, as_json)
    for each in marks:
        if each.crash and each.crash.__cause__:
            progress("".join(traceback.format_exception(each.crash.__cause__, limit=-2)).rstrip())
    result = _as_json(marks[-1])
    if company.stays:
        _part(marks[0], ticks is not None, as_json)
    if not cases:
        status = marks[0].outcome.status
        ok = status == "success" or (status == "running" and ticks is not None)
        finish(result, _story(marks[0], ok), ok, as_json)
    passed = sum(not each.misses for each in marks)
    ok = passed == len(marks)
    result |= {"expected": ok, "cases": [_as_json(each) for each in marks]}
    lines = [*map(_verdict, marks), f"{passed} of {len(marks)} as expected."]
    finish(result, "\n".join(lines), ok, as_json)


def is_waking(folder: Path, company: Company) -> bool:
    """Say whether a folder holds a play that has kept company, or is now to."""
    from ontogeny.agent.runs.checkpoints import CHECKPOINT
    from ontogeny.agent.runs.manifest import MANIFEST, read_manifest

    played = (folder / MANIFEST).is_file() and read_manifest(folder).kind == "play"
    return played and (company.stays or (folder / CHECKPOINT).exists())


def wake(
    folder: Path, body: str | None, plugins: list[Path], company: Company, as_json: bool
) -> NoReturn:
    """Wake the robot of a `play` again, for `run --resume`."""
    from ontogeny.agent.authoring.marking import wake_again
    from ontogeny.agent.runtime.signals import Stopped, stop_on_signals

    progress(f"Resuming {folder}")
    try:
        with stop_on_signals(), redirect_stdout(sys.stderr if as_json else sys.stdout):
            mark = wake_again(folder, body, plugins, company)
    except Stopped as stop:
        finish({"status": "stopped", "reason": str(stop)}, f"Halted: {stop}.", False, as_json)
    _part(mark, True, as_json)


def _part(mark: Mark, may_run_on: bool, as_json: bool) -> NoReturn:
    """End a play that stayed awake. The outcome is its tree's, whatever came after."""
    from collections import Counter

    from ontogeny.agent.live.cards import Cards
    from ontogeny.agent.runs.manifest import resume_command

    assert mark.run
    outcome, states = mark.outcome, Counter(card.state for card in Cards(mark.run).read())
    ok = outcome.status == "success" or (outcome.status == "running" and may_run_on)
    tally = ", ".join(f"{count} {state}" for state, count in states.items())
    lines = [
        *_story(mark, ok).splitlines()[: bool(outcome.ticks)],
        f"Stopped. Demonstrations: {tally or 'none'}.",
        f"To wake it again: {resume_command(mark.run)} --console",
    ]
    finish(_as_json(mark) | {"demonstrations": states}, "\n".join(lines), ok, as_json)


def _as_json(mark: Mark) -> dict[str, Any]:
    outcome = mark.outcome
    facts = {"ticks": outcome.ticks, "robot_s": round(outcome.robot_s, 3), "misses": mark.misses}
    return vars(outcome) | facts | {"name": mark.name, "brain": mark.brain, "run": mark.run}


def _story(mark: Mark, ok: bool) -> str:
    outcome = mark.outcome
    time = f"{outcome.ticks} tick{'s' * (outcome.ticks != 1)} ({outcome.robot_s:.1f} s)"
    lines = [f"{outcome.status} after {time}" + (outcome.reason and f": {outcome.reason}")]
    if outcome.status == "running" and not ok:
        lines.append("It shows no sign of ending; add a 'timeout', or give --ticks.")
    lines += [f"  {name} = {value:.4g}" for name, value in outcome.measures.items()]
    lines += [
        f"  {name} is at {x:.3f}, {y:.3f}, {z:.3f}"
        for name, (x, y, z) in (outcome.objects or {}).items()
    ]
    if mark.run:
        question = "why" if outcome.status == "failure" else "show"
        lines.append(f"More: ontogeny log {question} {mark.run}")
    return "\n".join(lines)


def _verdict(mark: Mark) -> str:
    head = f"{'FAIL' if mark.misses else 'ok  '} {mark.name or mark.outcome.status}"
    more = [f"more: ontogeny log show {mark.run}"] if mark.misses and mark.run else []
    return "\n     ".join([head, *mark.misses, *more])
