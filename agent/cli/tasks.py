"""`ontogeny watch` and `ontogeny brain`."""

import math
import time
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from ontogeny.agent.cli.output import Json, Seed, finish, progress
from ontogeny.agent.cli.watching import End, Start

_EVENT = "{t:6.1f} s  {kind:8}{object} at {xy[0]:.0f}, {xy[1]:.0f}"


def _option(help_: str, metavar: str | None = None, **limits: Any) -> Any:
    return typer.Option(help=help_, metavar=metavar, case_sensitive=False, **limits)


def watch(
    sources: Annotated[
        list[str],
        typer.Argument(
            metavar="SOURCE...",
            help="A video, `webcam[:N]` or `robot`. Of several, what they share is kept.",
        ),
    ],
    out: Annotated[
        Path | None, _option("The tree; looks and a scene go beside it.", "TREE.yaml")
    ] = None,
    video: Annotated[
        Path | None, _option("Draw tracks and events on the first source.", "FILE.mp4")
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Let --out replace an edited tree.")
    ] = False,
    copy: Annotated[
        Literal["moves", "outcome"], _option("Every move, or only how things end.")
    ] = "moves",
    side: Annotated[
        Literal["near", "far", "left", "right"] | None,
        _option("Where the demonstrator is, from the camera.  [default: inferred]"),
    ] = None,
    width: Annotated[
        float | None,
        _option("What the picture spans.  [default: inferred]", "METRES", min=0.05, max=20),
    ] = None,
    tilt: Annotated[
        float, _option("How far the camera looks down.", "DEGREES", min=5, max=90)
    ] = 45,
    start: Start = 0.0,
    end: End = None,
    body: Annotated[
        str | None,
        _option("Whose reach the task must fit.  [default: the brain's, or baltazar]", "NAME|FILE"),
    ] = None,
    brain: Annotated[
        str | None,
        _option("The run, or `graduate`, that is to do the task; `robot` watches with it.", "RUN"),
    ] = None,
    scene: Annotated[str, _option("For `robot`: what is set out.", "NAME|FILE")] = "toys",
    task: Annotated[
        str, _option("For `robot`: the kind that the caregiver shows.", "KIND")
    ] = "any",
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Turn a demonstration at a table into a tree."""
    began = time.perf_counter()
    from ontogeny.agent.runs.brains import find_brain
    from ontogeny.agent.teaching import watch as teaching
    from ontogeny.agent.teaching.outputs import check_outputs
    from ontogeny.agent.teaching.watch_film import film
    from ontogeny.agent.teaching.watch_sources import Viewing, is_robot, see_all
    from ontogeny.hardware.documents import BadInput, quoted

    if not all(math.isfinite(value or 0) for value in (start, end, width, tilt)):
        raise BadInput("--start, --end, --width and --tilt take numbers")
    if end is not None and end <= start:
        raise BadInput("--end must be later than --start")
    if out and out.suffix.lower() not in (".yaml", ".yml"):
        raise BadInput(f"--out {out}: end its name in .yaml")
    files = teaching.files_for(out) if out else {}
    check_outputs(sources, files.values(), video)
    if not replace and (taken := [path for path in files.values() if teaching.edited(path)]):
        raise BadInput(
            f"{taken[0]} is not as `watch` wrote it; choose another name, or add --replace"
        )
    if brain is None and any(map(is_robot, sources)):
        brain = find_brain(None, "task").source
    area = teaching.play_area(body, brain)

    showings = see_all(
        sources, Viewing(start, end, width, tilt, brain, scene, task, seed), progress
    )
    lesson = teaching.learn(showings, area, side, copy)
    events = [teaching.events(showing) for showing in lesson.showings]
    files = files if lesson.task.goals else {}
    if files:
        lesson.save(files)
    if video:
        film(lesson.showings[0], events[0], video)

    seen = [
        {"source": each.source, "events": own, "side": its_side, "width": each.width}
        for each, own, its_side in zip(lesson.showings, events, lesson.sides, strict=True)
    ]
    result = seen[0] | {
        "demonstrations": seen,
        "scale": lesson.scale,
        "objects": lesson.task.objects,
        "goals": [str(goal) for goal in lesson.task.goals],
        "steps": lesson.task.steps() if lesson.task.goals else [],
        "dropped": lesson.task.dropped,
        "files": files,
        "wall_s": round(time.perf_counter() - began, 3),
    }
    lines = []
    for source, own in zip(sources, events, strict=True):
        if len(sources) > 1:
            lines.append(f"{Path(source).name}:" + ("" if own else " nothing was seen to be moved"))
        lines += [_EVENT.format(**event) for event in own]
    lines += [f"Left out {why}." for why in lesson.task.dropped]
    if lesson.task.goals:
        lines += lesson.viewpoints()
        lines += [f"{number:3}) {step}" for number, step in enumerate(lesson.task.steps(), 1)]
    else:
        what = "Nothing was left changed" if len(sources) == 1 else "No change was made every time"
        what = what if any(events) else "Nothing was seen to be moved"
        lines.append(f"{what}, so there is no task" + (" and no tree." if out else "."))
    lines += [f"Wrote {path}" for path in (*files.values(), video) if path]
    if files and not brain and body not in (None, teaching.SHIPPED_BODY):
        lines.append(f"Raise a robot for it: ontogeny run --body {quoted(body)} --out RUN")
        lines.append(f"Then try it: ontogeny play {quoted(out)} --brain RUN")
    elif files:
        lines.append(f"Try it: ontogeny play {quoted(out)} --brain {quoted(brain or 'graduate')}")
    elif lesson.task.goals:
        lines.append("To keep it as a tree, add --out task.yaml")
    finish(result, "\n".join(lines), True, as_json)


def brain(
    run: Annotated[
        str | None, typer.Argument(help="A run, or `graduate`.  [default: the newest run]")
    ] = None,
    as_json: Json = False,
) -> None:
    """Show what a robot knows: its stages, its body, and what each kind of object allows."""
    from ontogeny.agent.runs.brains import find_brain
    from ontogeny.agent.teaching.knowledge import knowledge, told

    known = knowledge(find_brain(run))
    finish(known, told(known), True, as_json)
