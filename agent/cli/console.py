"""`ontogeny console` and `ontogeny demo`."""

from pathlib import Path
from typing import Annotated

import typer

from ontogeny.agent.cli.output import Json, progress, show

Console = Annotated[bool, typer.Option("--console", help="Watch and teach in a web page.")]
Port = Annotated[
    int,
    typer.Option(min=0, max=65535, show_default=False, help="The console's.  [default: any free]"),
]
NoBrowser = Annotated[bool, typer.Option("--no-browser", help="Only print the console's address.")]


def console(
    run: Annotated[Path, typer.Argument()],
    port: Port = 0,
    no_browser: NoBrowser = False,
    as_json: Json = False,
) -> None:
    """Watch and teach a run in a web page, whether it is live or finished."""
    from ontogeny.agent.console.launch import Options, listen

    listener, address = listen(run, port)
    progress(f"Console: {address.link}")
    show({"url": address.url, "token": address.token, "link": address.link}, "", as_json)
    from ontogeny.agent.console.server import serve

    serve(run, listener, address, Options(port, not no_browser))
