"""The `ontogeny` command. Each command imports what it needs when it runs, so `--help` is quick."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence
from dataclasses import asdict

import typer

from ontogeny.agent.cli import (
    authoring,
    bodies,
    console,
    demo,
    evaluate,
    imitate,
    log,
    output,
    play,
    recognise,
    replay,
    reproduce,
    run,
    stages,
    sweep,
    tasks,
)

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


@app.callback()
def ontogeny() -> None:
    """Raise a robot as a child grows up."""


# Commands, in the order of `--help`.
app.command()(run.run)
app.command()(run.report)
app.command()(stages.status)
app.command()(stages.hold)
app.command()(stages.promote)
app.command()(stages.demote)
app.command()(evaluate.evaluate)
app.command()(sweep.sweep)
app.command()(reproduce.reproduce)
app.command()(play.play)
app.command()(console.console)
app.command()(demo.demo)
app.command()(imitate.imitate)
app.command()(tasks.watch)
app.command()(tasks.brain)
app.command()(recognise.recognise)
app.command()(authoring.check)
app.command()(authoring.nodes)
app.command()(authoring.settings)
app.command()(authoring.schema)
app.command()(authoring.draw)
app.command()(authoring.init)
app.command()(authoring.convert)
app.command()(bodies.doctor)
app.add_typer(bodies.app, name="body")
app.add_typer(log.app, name="log")
app.command()(replay.replay)


def invoke(arguments: Sequence[str]) -> int:
    """Run one command line and return its exit status."""
    as_json = "--json" in arguments
    try:
        return app(list(arguments), prog_name="ontogeny", standalone_mode=False) or 0
    except Exception as error:
        return _refuse(error, as_json)


def _refuse(error: Exception, as_json: bool) -> int:
    """Explain bad input. Any other exception is a fault of ours, and keeps its traceback."""
    from ontogeny.hardware.documents import BadInput, Problem

    if isinstance(error, BadInput):
        problems = error.problems
    elif isinstance(error, OSError):
        file = str(error.filename) if error.filename else None
        problems = [Problem(file, None, error.strerror or str(error))]
    elif isinstance(error, typer.TyperException) and hasattr(error, "format_message"):
        problems = [Problem(None, None, error.format_message())]
    else:
        raise error
    text = "\n".join(map(str, problems))
    output.progress(text)
    output.show({"error": text, "problems": [asdict(each) for each in problems]}, "", as_json)
    return 2


def main() -> None:
    # Our matrices are small: more threads only spin, and slow the start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many objects and no garbage. Looking for it then, and at exit, slows short
    # commands by a third.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    sys.exit(invoke(sys.argv[1:]))
