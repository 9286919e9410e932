"""`ontogeny imitate`."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from ontogeny.agent.cli import watching as watch
from ontogeny.agent.cli.output import Json, Plugins, Seed, Set, finish, progress


def imitate(
    source: watch.Source,
    brain: watch.Brain = None,
    arm: watch.Arm = None,
    mapping: watch.Mapping = None,
    metric: Annotated[
        Literal["arm", "hand", "image"] | None,
        typer.Option(
            case_sensitive=False,
            help="Match the whole arm, the hand's place in space, or its place in the picture."
            "  [default: arm; hand, for a body with no head]",
        ),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE.csv", help="Write both arms, a row a tick.")
    ] = None,
    video: Annotated[
        Path | None, typer.Option(metavar="FILE.mp4", help="Film the source beside the robot.")
    ] = None,
    save: Annotated[
        str | None, typer.Option(metavar="NAME", help="Keep what is shown as a gesture.")
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Let --save replace a gesture.")
    ] = False,
    library: watch.LibraryFolder = Path("gestures"),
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
    tree: Annotated[
        str, typer.Option(metavar="NAME|FILE", help="Show the person to another tree: wave_back.")
    ] = "imitate",
    scene: Annotated[
        str | None,
        typer.Option(
            metavar="NAME|FILE",
            help="Where the robot stands.  [default: open_floor; servos keep their table]",
        ),
    ] = None,
    body: Annotated[
        str | None,
        typer.Option(metavar="NAME|FILE", help="A physical robot moves only if this names it."),
    ] = None,
    log: Annotated[
        Path | None, typer.Option(metavar="RUN", help="Keep a run with its tick log.")
    ] = None,
    seed: Seed = 0,
    changes: Set = None,
    plugins: Plugins = None,
    as_json: Json = False,
) -> None:
    """Move the robot's arm as a person does, from a camera, a video or a motion file."""
    watching = watch.watching_from(locals(), flat=metric == "image")
    from ontogeny.agent.authoring.play import Setup
    from ontogeny.agent.teaching import session
    from ontogeny.agent.teaching.imitate import Imitation, with_usual
    from ontogeny.hardware.documents import assignments

    setup = Setup(brain=brain, body=body, scene=scene, seed=seed, set=assignments(changes))
    setup, metric = with_usual(setup, metric)
    imitation = Imitation(watching=watching, setup=setup, tree=tree, metric=metric, library=library)
    keep = session.Keep(out, video, log, save, replace)
    result = session.imitate(imitation, keep, plugins or [], progress)

    lines = [f"The arm was seen in {result['frames_tracked']} of {result['frames']} frames."]
    if not result["frames_tracked"]:
        lines.append("The robot held still. It needs to see both shoulders, an elbow and a wrist.")
    elif tree == "imitate":
        lines += _score(result)
    elif result["status"] == "success":
        lines.append(f"Recognised: {', '.join(result['recognised']) or 'nothing'}.")
    if result["status"] == "failure":
        lines.append(f"The tree failed: {result['reason']}")
    if result["status"] == "stopped":
        lines.append(f"Halted: {result['reason']}.")
    if save and not result["saved"]:
        lines.append(f"No whole movement was seen, so '{save}' was not saved.")
    lines += [f"Wrote {path}" for path in (out, video, log, result["saved"]) if path]
    ended = result["status"] == "success" or (
        result["status"] == "stopped" and watching.webcam is not None and not result["halted"]
    )
    ok = ended and result["frames_tracked"] > 0 and (not save or bool(result["saved"]))
    finish(result, "\n".join(lines), ok, as_json)


def _score(result: dict[str, Any]) -> list[str]:
    if not (score := result["score"]):
        return []
    names = {"upper": "upper arm", "fore": "forearm", "wrist": "wrist"}
    lines = [
        f"  {names[part]:9}  median {median:.1f} {score['unit']}, "
        f"90th percentile {score['p90'][part]:.1f}"
        for part, median in score["median"].items()
    ]
    limits = [f"{by} {share:.0%}" for by, share in result["bound_by"].items() if share >= 0.01]
    lines.insert(0, f"Robot against person, {1000 * score['delay_s']:.0f} ms behind:")
    if limits:
        lines.append(f"Share of ticks at a limit: {', '.join(limits)}.")
    if latency := result["latency_ms"]:
        lines.append(
            f"Frame to command: median {latency['median']:.0f} ms, most {latency['max']:.0f}."
        )
    return lines
