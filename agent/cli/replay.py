"""`ontogeny replay`."""

import pkgutil
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from ontogeny.agent.cli.log import First, Last, RunPath
from ontogeny.agent.cli.output import Json, Plugins, finish, progress

_CONDUCTORS = {
    "run": "ontogeny.agent.curriculum.school:conduct",
    "play": "ontogeny.agent.authoring.play:perform",
    "imitate": "ontogeny.agent.teaching.imitate:conduct",
}
"""What carries out each kind of manifest."""


def replay(
    run: RunPath,
    first: First = None,
    last: Last = None,
    video: Annotated[
        Path | None, typer.Option(metavar="FILE.mp4", help="Film the ticks from --from to --to.")
    ] = None,
    speed: Annotated[
        int, typer.Option(min=1, max=1000, help="Film this many times faster than life.")
    ] = 1,
    plugins: Plugins = None,
    as_json: Json = False,
) -> None:
    """Do a simulated run again from its manifest, and confirm that it matches its log."""
    from ontogeny.agent.runs import filming, text
    from ontogeny.agent.runs import replay as replays
    from ontogeny.agent.runs.manifest import read_manifest
    from ontogeny.agent.runtime.signals import Stopped, stop_on_signals
    from ontogeny.hardware.documents import BadInput

    kind = read_manifest(run).kind
    if kind not in _CONDUCTORS:
        raise BadInput(f"{run} was made by `{kind}`, which cannot be replayed")
    conduct = pkgutil.resolve_name(_CONDUCTORS[kind])
    camera = filming.camera(video, first or 0, speed) if video else nullcontext()
    try:
        with stop_on_signals(), camera as spectator:
            result = replays.replay(
                run, conduct, plugins or [], first or 0, last, spectator, progress
            )
    except Stopped as stop:
        finish({"identical": None, "matches": None}, f"The replay was {stop}.", False, as_json)
    result["video"] = video and str(video)
    finish(result, text.replay(result), result["matches"], as_json)
