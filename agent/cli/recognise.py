"""`ontogeny recognise`."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from ontogeny.agent.cli import watching as watch
from ontogeny.agent.cli.output import Json, finish, progress


def recognise(
    source: watch.Source,
    brain: watch.Brain = None,
    library: watch.LibraryFolder = Path("gestures"),
    arm: watch.Arm = None,
    mapping: watch.Mapping = None,
    start: watch.Start = 0.0,
    end: watch.End = None,
    tracker: watch.Tracker = "full",
    models: watch.Models = None,
    person: watch.Person = "main",
    depth: watch.Depth = "solve",
    background: watch.Background = None,
    skin: watch.Skin = None,
    joints: watch.Joints = None,
    fps: watch.Fps = None,
    as_json: Json = False,
) -> None:
    """Name the gesture that a person makes, from those kept with `imitate --save`."""
    watching = watch.watching_from(locals())
    from ontogeny.agent.runs.brains import find_brain
    from ontogeny.agent.teaching.demonstrator import Demonstrator
    from ontogeny.agent.teaching.naming import gestures_in, recogniser_for
    from ontogeny.behaviours.library import UNKNOWN, Library

    taught = Library(library)
    known = ", ".join(taught.names())
    demonstrator, stored = Demonstrator(watching, progress), find_brain(brain, "gesture")
    recogniser = recogniser_for(stored, taught)
    progress(f"The brain of {stored.source} knows: {known}." + " Ctrl-C stops." * demonstrator.live)
    seen: list[dict[str, Any]] = []
    with suppress(*[KeyboardInterrupt] * demonstrator.live):
        for match in gestures_in(demonstrator, recogniser):
            times = {"start": round(match.start, 2), "end": round(match.end, 2)}
            likeness = {"nearest": match.nearest, "doubt": round(match.doubt, 3)}
            seen.append({"gesture": match.name or UNKNOWN} | times | likeness)
            remark = match.name or f"{UNKNOWN}, most like {match.nearest}"
            progress(f"{match.start:7.1f} to {match.end:.1f} s  {remark}")
    if not seen:
        progress("The arm did not move." if demonstrator.frames_tracked else "No arm was seen.")
    names = [each["gesture"] for each in seen if each["gesture"] != UNKNOWN]
    result = {
        "gesture": names[0] if names else UNKNOWN,
        "gestures": seen,
        "brain": stored.source,
        "frames": demonstrator.frames,
        "frames_tracked": demonstrator.frames_tracked,
    }
    finish(result, "\n".join(names) or UNKNOWN, bool(names), as_json)
