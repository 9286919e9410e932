"""`ontogeny console`, and the options with which other commands open one."""

import signal
import sys
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Annotated

import typer

from ontogeny.agent.cli.output import Json, Plugins, progress, show
from ontogeny.agent.cli.watching import Models

Console = Annotated[bool, typer.Option("--console", help="Watch and teach in a web page.")]
Port = Annotated[
    int,
    typer.Option(min=0, max=65535, show_default=False, help="The console's.  [default: any free]"),
]
NoBrowser = Annotated[bool, typer.Option("--no-browser", help="Only print the console's address.")]


def console(
    run: Annotated[
        Path | None,
        typer.Argument(help="[default: the newest run, a live one first; else wake the graduate]"),
    ] = None,
    port: Port = 0,
    no_browser: NoBrowser = False,
    models: Models = None,
    plugins: Plugins = None,
    as_json: Json = False,
) -> None:
    """Watch and teach a run in a web page, whether it is live or finished."""
    from ontogeny.agent.console.launch import Options, listening
    from ontogeny.agent.runs.brains import newest_runs
    from ontogeny.agent.runs.locks import is_live
    from ontogeny.agent.runs.manifest import read_manifest

    run = run or max(newest_runs(), key=is_live, default=None)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        before = signal.signal(signal.SIGTERM, signal.default_int_handler)
        stack.callback(signal.signal, signal.SIGTERM, before)
        if run is None:
            from ontogeny.agent.cli.graduate import graduate_awake

            progress("There is no run here yet, so the shipped robot wakes. Ctrl-C ends it.")
            run = stack.enter_context(graduate_awake())
        else:
            read_manifest(run)
            state = "is live; Ctrl-C leaves it running" if is_live(run) else "is not running"
            progress(f"{run} {state}.")
        listener, address = stack.enter_context(listening(run, port))
        progress(f"Console: {address.link}")
        show(address.written() | {"run": str(run), "live": is_live(run)}, "", as_json)
        sys.stdout.flush()
        from ontogeny.agent.console.server import serve

        options = Options(port, not no_browser, models, tuple(plugins or ()))
        serve(run.absolute(), listener, address, options)
