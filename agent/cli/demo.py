"""`ontogeny demo`. It imports little until the demonstration is stored."""

import io
import zipfile
from contextlib import closing
from pathlib import Path
from typing import Annotated, Any, BinaryIO, Literal, NoReturn

import typer

from ontogeny.agent.cli.output import Json, finish, progress, show
from ontogeny.agent.cli.watching import (
    Arm,
    End,
    Fps,
    Joints,
    Mapping,
    Models,
    Person,
    Start,
    Tracker,
)

_CHUNK = 2**20


def _option(help_: str, *names: str, metavar: str | None = None) -> Any:
    return typer.Option(*names, help=help_, metavar=metavar, case_sensitive=False)


def demo(
    source: Annotated[
        Path,
        typer.Argument(help="A video; BVH, TRC, CSV or OpenPose JSON (folder or zip); or a tree."),
    ],
    to: Annotated[
        Path | None, _option("The robot's run.  [default: the one that is live]", metavar="RUN")
    ] = None,
    kind: Annotated[
        Literal["gesture", "task", "tree"] | None,
        _option("What it shows.  [default: told from the file]", "--as"),
    ] = None,
    name: Annotated[str | None, _option("What to call it.  [default: as the file]")] = None,
    keep: Annotated[bool, _option("Also write it to the library.", "--keep")] = False,
    replaces: Annotated[
        int | None, _option("It is a retake of this demonstration.", metavar="ID")
    ] = None,
    swap: Annotated[bool, _option("Put a tree in the place of the robot's.", "--swap")] = False,
    key: Annotated[str | None, _option("Sent twice with one key, it is stored once.")] = None,
    wait: Annotated[
        Literal["stored", "understood", "done"], _option("Return once it is so.")
    ] = "understood",
    start: Start = 0.0,
    end: End = None,
    arm: Arm = None,
    mapping: Mapping = None,
    person: Person = "main",
    tracker: Tracker = "full",
    joints: Joints = None,
    fps: Fps = None,
    models: Models = None,
    copy: Annotated[
        Literal["moves", "outcome"] | None, _option("Of a task: every move, or only how it ends.")
    ] = None,
    side: Annotated[
        Literal["near", "far", "left", "right"] | None,
        _option("Where a task's demonstrator is, from the camera."),
    ] = None,
    width: Annotated[
        float | None, _option("What a task's picture spans.", metavar="METRES")
    ] = None,
    tilt: Annotated[
        float | None, _option("How far a task's camera looks down.", metavar="DEGREES")
    ] = None,
    as_json: Json = False,
) -> None:
    """Hand a demonstration to a running robot."""
    given = locals() | {"as": kind, "joint": joints}
    from ontogeny.agent.runs.locks import is_live
    from ontogeny.agent.teaching import intake
    from ontogeny.agent.teaching.particulars import Particulars
    from ontogeny.hardware.documents import BadInput

    try:
        keys = (field.alias or key for key, field in Particulars.model_fields.items())
        particulars = Particulars.read({k: given[k] for k in keys if given[k] is not None})
        run = to or _the_live_run()
        title, size, content = _opened(source)
        with content, closing(intake.Arrival(run, title, particulars, size, key)) as arrival:
            while chunk := content.read(_CHUNK):
                arrival.write(chunk)
            receipt = arrival.commit(models, _beside(source))
    except BadInput as error:
        _refuse(error, {}, as_json)
    except OSError as error:
        _refuse(BadInput(f"{error.filename or source}: {error.strerror}"), {}, as_json)
    result = {"accepted": True, "id": receipt.id, "repeated": receipt.repeated, "run": str(run)}
    stored = f"{'Already stored' if receipt.repeated else 'Stored'} as demonstration {receipt.id}"
    stored += f" of {run}."
    if not (live := is_live(run)):
        stored += f" Its robot is not running: {intake.waking(run)}"
    if wait == "stored":
        finish(result | {"live": live}, stored, True, as_json)
    progress(stored)
    _follow(run, result | {"live": live}, wait, keep, as_json)


def _follow(
    run: Path,
    result: dict[str, Any],
    wait: Literal["understood", "done"],
    keep: bool,
    as_json: bool,
) -> None:
    from ontogeny.agent.teaching.demonstrations import Demonstrations
    from ontogeny.hardware.documents import BadInput

    demonstrations = Demonstrations.of(run)
    try:
        demonstrations.wait(result["id"], wait)
    except KeyboardInterrupt:
        progress("No longer waiting. The robot still has it.")
    result |= demonstrations.one(result["id"])
    if result["state"] == "failed" and not result["card"]:
        _refuse(BadInput(result["why"]), result, as_json)
    lines = list(result["understood"]["steps"])
    if result["kept"]:
        lines.append(f"Kept as {result['kept']}")
    state = {"stored": "handed over"}.get(result["state"], result["state"])
    if result["state"] == "stored" and result["live"]:
        now = demonstrations.remote.snapshot()
        state += "; the robot is paused, and takes it up when resumed" * bool(now and now.paused)
    lines.append(f"{result['name']}: {state}" + (result["why"] and f"; {result['why']}"))
    ok = result["state"] == "done" if wait == "done" else result["state"] != "failed"
    finish(result, "\n".join(lines), ok and (not keep or bool(result["kept"])), as_json)


def _refuse(error: Any, result: dict[str, Any], as_json: bool) -> NoReturn:
    progress(str(error))
    said = {"error": str(error), "problems": [vars(problem) for problem in error.problems]}
    show(result | {"accepted": False} | said, "", as_json)
    raise typer.Exit(2)


def _the_live_run() -> Path:
    from ontogeny.agent.runs.brains import RUNS, newest_runs
    from ontogeny.agent.runs.locks import is_live
    from ontogeny.hardware.documents import BadInput

    live = list(filter(is_live, newest_runs()))
    if len(live) > 1:
        raise BadInput(f"several robots are running; give --to one of {', '.join(map(str, live))}")
    if not live:
        raise BadInput(
            f"no robot is running under ./{RUNS}; name its run with --to, or wake one with "
            "`ontogeny play idle --brain graduate --console`"
        )
    return live[0]


def _opened(source: Path) -> tuple[str, int, BinaryIO]:
    """Return a source's name, size and content. A folder of OpenPose's frames goes as a zip."""
    from ontogeny.agent.teaching import media
    from ontogeny.hardware.documents import BadInput, Problem

    if source.is_file():
        return source.name, source.stat().st_size, source.open("rb")
    if not source.is_dir():
        camera = "; to show it a webcam, open `ontogeny console`" * ("cam" in source.name.lower())
        raise BadInput(Problem(str(source), None, f"there is no such file{camera}"))
    name, packed = f"{source.resolve().name}.zip", io.BytesIO()
    frames = [file for file in sorted(source.iterdir()) if file.suffix.lower() == ".json"]
    if not frames:
        raise BadInput(Problem(str(source), None, "it holds no OpenPose .json files"))
    media.check_size(name, sum(frame.stat().st_size for frame in frames))
    with zipfile.ZipFile(packed, "w", strict_timestamps=False) as archive:
        for frame in frames:
            archive.write(frame, frame.name)
    return name, packed.tell(), io.BytesIO(packed.getvalue())


def _beside(source: Path) -> dict[str, str]:
    """Return the looks and the scene that lie beside a tree, as `watch` leaves them."""
    from ontogeny.agent.teaching import media

    texts = {}
    for kind in ("looks", "scene") if media.suffix_of(source.name) in media.TREE.suffixes else ():
        if (file := source.with_name(f"{source.stem}.{kind}.yaml")).is_file():
            media.check_size(file.name, file.stat().st_size)
            texts[file.name] = file.read_text(encoding="utf-8-sig", errors="replace")
    return texts
