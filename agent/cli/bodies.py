"""`ontogeny doctor` and `ontogeny body`."""

import os
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ontogeny.agent.cli.output import Json, Seed, Set, finish, progress

if TYPE_CHECKING:
    from pydantic import BaseModel

app = typer.Typer(no_args_is_help=True, help="Draft, emulate or relax a body.")
BodyName = Annotated[str, typer.Argument(metavar="NAME|FILE", help="The body.")]
Stickers = Annotated[bool, typer.Option("--stickers", help="Markers are stickers, not balls.")]


def doctor(
    body: Annotated[
        str | None, typer.Option(metavar="NAME|FILE", help="The body to examine, or to rehearse.")
    ] = None,
    out: Annotated[Path, typer.Option(metavar="PNG", help="What the cameras see.")] = Path(
        "doctor.png"
    ),
    driver: Annotated[
        str | None, typer.Option(help="Look for servos of this make, and for cameras.")
    ] = None,
    port: Annotated[str, typer.Option(help="The servos' port, such as /dev/ttyACM0 or COM3.")] = "",
    baud: Annotated[int, typer.Option(min=1)] = 1_000_000,
    ids: Annotated[
        str | None, typer.Option(metavar="1,2,...", help="Servos, from the base to the gripper.")
    ] = None,
    head: Annotated[
        str | None,
        typer.Option(metavar="7,8,...", help="Servos that turn the cameras, from the neck out."),
    ] = None,
    cameras: Annotated[
        str | None, typer.Option(metavar="LEFT,RIGHT", help="Two camera numbers or paths.")
    ] = None,
    record: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write a body file as the limp arm is moved."),
    ] = None,
    stickers: Stickers = False,
    seed: Seed = 0,
    changes: Set = None,
    as_json: Json = False,
) -> None:
    """Check the installation and a body, or find and record a physical robot."""
    from ontogeny.agent.doctor.findings import Findings
    from ontogeny.agent.doctor.installation import examine_installation
    from ontogeny.agent.doctor.visits import Visit
    from ontogeny.hardware.documents import BadInput, assignments, quoted

    if out.suffix.lower() != ".png" or not out.parent.is_dir():
        raise BadInput(f"--out {out}: name a .png file in a folder that exists")
    findings = Findings()
    examine_installation(findings)
    visit = Visit.asked(
        body, driver, port, baud, ids, cameras, seed, assignments(changes), head, stickers
    )
    if record:
        _check_free(record)
        _save(visit.record(findings), record)
        findings.facts.append(f"wrote {record}; next: ontogeny doctor --body {quoted(record)}")
    elif not findings.problems:
        visit.examine(findings)
    if findings.panels:
        findings.draw(out)
        findings.facts.append(f"drew what the cameras see in {out}")
    verdict = [f"problem: {problem}" for problem in findings.problems] or ["No problem found."]
    result = {
        "facts": findings.facts,
        "problems": findings.problems,
        "picture": str(out) if findings.panels else None,
    }
    finish(result, "\n".join([*findings.facts, *verdict]), not findings.problems, as_json)


@app.command()
def new(
    model: Annotated[Path, typer.Argument(help="An MJCF or URDF file of an arm with a gripper.")],
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="[default: the model's name, .yaml]")
    ] = None,
    joint: Annotated[
        str | None, typer.Option(help="A joint of the arm to take, if the model has several.")
    ] = None,
    stickers: Stickers = False,
    as_json: Json = False,
) -> None:
    """Draft a body file from a maker's model."""
    from ontogeny.hardware.documents import quoted
    from ontogeny.hardware.makers.drafting import draft

    out = out or Path(f"{model.stem}.yaml")
    _check_free(out)
    drafted = draft(model, joint, stickers)
    body, file = drafted.body, model.resolve()
    # A model that is kept with the body file moves with it.
    if file.is_relative_to(out.resolve().parent):
        file = file.relative_to(out.resolve().parent)
    _save(body.model_copy(update={"model": file.as_posix()}), out)
    arm, (gripper,) = list(body.joints.arm), body.joints.gripper
    lines = [
        f"Wrote {out}: the arm is {', '.join(arm)}; the gripper is {gripper}.",
        *drafted.remarks,
        f"Next: ontogeny doctor --body {quoted(out)}",
    ]
    result = {"body": str(out), "arm": arm, "gripper": gripper, "remarks": drafted.remarks}
    finish(result, "\n".join(lines), True, as_json)


@app.command()
def emulate(
    body: BodyName,
    driver: Annotated[str, typer.Option(help="feetech or dynamixel.")] = "feetech",
    seconds: Annotated[float, typer.Option(min=0, help="Stop after this long.")] = float("inf"),
    seed: Seed = 0,
    changes: Set = None,
    as_json: Json = False,
) -> None:
    """Serve a simulated body's servos in real time on a port, for any program to drive."""
    from ontogeny.agent.doctor.visits import Visit
    from ontogeny.agent.runtime.rehearsal import set_up_bench
    from ontogeny.hardware.documents import assignments
    from ontogeny.hardware.real.devices import WallClock

    visit = Visit.asked(body, driver, seed=seed, changes=assignments(changes))
    bench, clock = set_up_bench(visit.rehearsal(), driver), WallClock()
    bench.wire.serve()
    progress(f"{len(bench.motors)} {driver} servos are listening on {bench.wire.port}")
    started = clock.now()
    with closing(bench), suppress(KeyboardInterrupt):
        while bench.now() < seconds:
            bench.step()
            clock.wait_until(started + bench.now())
    result = {"port": bench.wire.port, "packets": bench.wire.packets}
    finish(result, f"Took {bench.wire.packets} packets.", True, as_json)


@app.command()
def relax(body: BodyName, as_json: Json = False) -> None:
    """Let a physical arm go limp, once someone supports it."""
    from ontogeny.agent.doctor.visits import relax_arm

    servos = relax_arm(body)
    finish(
        {"relaxed": servos},
        "The arm is limp." if servos else "The arm still holds.",
        bool(servos),
        as_json,
    )


def _check_free(path: Path) -> None:
    from ontogeny.hardware.documents import BadInput

    if path.exists():
        raise BadInput(f"{path} exists; remove it, or name another file")
    if not os.access(path.parent, os.W_OK):
        raise BadInput(f"{path} cannot be written; name a file in a folder of your own")


def _save(body: "BaseModel", path: Path) -> None:
    from ontogeny.hardware.documents import dump

    path.write_text(dump(body.model_dump(mode="json", exclude_defaults=True)), encoding="utf-8")
