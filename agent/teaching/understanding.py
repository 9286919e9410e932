"""From an uploaded file to what the robot is asked to do. Only the worker runs this."""

from __future__ import annotations

from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from ontogeny.agent.live import requests
from ontogeny.agent.live.confinement import check_tree
from ontogeny.agent.runs.manifest import read_manifest
from ontogeny.agent.runs.state import State
from ontogeny.agent.teaching import media
from ontogeny.agent.teaching.demonstrator import Demonstrator, Watching
from ontogeny.agent.teaching.pacing import recorded
from ontogeny.agent.teaching.particulars import joint_names, sides
from ontogeny.agent.teaching.uploads import Upload
from ontogeny.behaviours.library import MAX_SECONDS, read_gesture
from ontogeny.hardware.documents import BadInput, Problem, dump
from ontogeny.hardware.documents.located import plain
from ontogeny.hardware.documents.syntax import parse
from ontogeny.hardware.sources.motion import as_text, refuse
from ontogeny.hardware.sources.video import read_video
from ontogeny.skills.arrays import Array
from ontogeny.skills.people.gesture import Gesture

Understood = tuple[requests.Demonstration, State | None]
MAX_WATCHED_S = 300
"""Of a recording, with the waiting before and after its gesture."""
_GLANCES, _GLANCE_EVERY_S, _GLANCE_SIDE = 40, 0.5, 640
_WANTED_EVERY = 60
_SAY_WHICH = "say which it is with --as gesture or --as task"


class _Unseen(BadInput):
    """The file can be read, but does not show what was looked for."""


def understand(upload: Upload) -> Understood:
    label = upload.label
    read = {"gesture": _gesture, "task": _task, "tree": _tree}.get(label.kind, _either)
    if media.medium_of(label.file) is media.TREE:
        read = _gesture_kept if label.kind == "gesture" or _has_poses(upload) else _tree
    request, payload = read(upload)
    return request.model_copy(update={"name": label.name, "source": label.source}), payload


def _either(upload: Upload) -> Understood:
    """A task leaves things moved and a gesture needs a person. With both, nothing is guessed."""
    try:
        task = _task(upload)
    except BadInput as no_task:
        try:
            return _gesture(upload)
        except _Unseen as no_gesture:
            causes = (each.problems[0].message for each in (no_gesture, no_task))
            why = "it shows no gesture ({}) and no task ({})".format(*causes)
            raise refuse(upload.path, why.replace(f"{upload.path}: ", "")) from None
    if _shows_a_person(upload):
        raise refuse(upload.path, f"it shows both a person and things being moved; {_SAY_WHICH}")
    return task


def _shows_a_person(upload: Upload) -> bool:
    from ontogeny.hardware.sources.models import pose_models
    from ontogeny.skills.people.blazepose import BlazePose
    from ontogeny.skills.people.tracker import NetworkTracker

    try:
        tracker = NetworkTracker(BlazePose(*pose_models("full", upload.label.models, print)))
    except BadInput as error:
        raise BadInput(f"{error}; or {_SAY_WHICH}") from None
    given = upload.label.particulars
    frames = read_video(upload.path, _GLANCE_SIDE, _GLANCE_EVERY_S)
    within = (frame for frame in frames if given.start <= frame[0] <= (given.end or frame[0]))
    seen = [tracker.see(*frame) is not None for frame in islice(within, _GLANCES)]
    return 2 * sum(seen) > len(seen)


def _gesture(upload: Upload) -> Understood:
    given, notices = upload.label.particulars, list[str]()
    arm, mirror = sides(given.arm, given.mapping)
    watching = Watching(
        source=str(upload.path),
        arm=arm,
        mirror=mirror,
        joints=joint_names(given.joint),
        models=upload.label.models,
        **given.model_dump(include={"tracker", "person", "fps", "start", "end"}),
    )
    demonstrator, poses = Demonstrator(watching, notices.append), []
    too_long = refuse(
        upload.path, f"a gesture lasts at most {MAX_SECONDS} s; cut it with --start and --end"
    )
    for count, (time, moment) in enumerate(recorded(demonstrator.moments())):
        if count % _WANTED_EVERY == 0 and upload.outcome():
            raise BadInput("it was discarded meanwhile")
        if time - given.start > MAX_WATCHED_S:
            raise too_long
        if moment.sighting.arm:
            poses.append(moment.sighting.arm)
    if not (gesture := Gesture.shown(poses)):
        other = f"for the other, give --arm {'left' if arm == 'right' else 'right'}"
        why = f"the {arm} arm does not move; {other}" if poses else f"nobody's {arm} arm is seen"
        raise _Unseen(Problem(str(upload.path), None, why))
    if gesture.seconds > MAX_SECONDS:
        raise too_long
    lines = [f"A gesture of {gesture.seconds:.1f} s, by the {arm} arm{', mirrored' * mirror}."]
    if demonstrator.frames_tracked < demonstrator.frames:
        lines.append(
            f"The arm is seen in {demonstrator.frames_tracked} of {demonstrator.frames} frames."
        )
    named = str(upload.path)
    lines += [line.replace(named, "It") for line in notices if line.startswith(named)]
    payload = requests.packed(gesture)
    requests.unpacked(payload)
    return requests.ShowGesture(understood=lines), payload


def _has_poses(upload: Upload) -> bool:
    document = parse(upload.path.read_bytes(), upload.label.source, [])
    return isinstance(document, dict) and "poses" in document and "root" not in document


def _gesture_kept(upload: Upload) -> Understood:
    if upload.label.particulars.swap:
        raise refuse(upload.path, "it is a gesture, and only a tree can be swapped in")
    gesture = read_gesture(upload.path)
    lines = [f"A gesture of {gesture.seconds:.1f} s."]
    return requests.ShowGesture(understood=lines), requests.packed(gesture)


def _task(upload: Upload) -> Understood:
    from ontogeny.agent.teaching.watch import learn
    from ontogeny.agent.teaching.watch_sources import Viewing, see
    from ontogeny.behaviours.plans import plan, told

    given = upload.label.particulars
    showing = see(str(upload.path), Viewing(given.start, given.end, given.width, given.tilt), print)
    showing = replace(showing, source=upload.label.source)
    lesson = learn([showing], _play_area(upload), given.side, given.copy_)
    if not (task := lesson.task).goals:
        raise refuse(upload.path, "nothing on the table is left in another place")
    looks, scene = lesson.looks_and_scene()
    lines = [told(task, index) for index in range(len(task.goals))]
    lines += [f"Left out {why}." for why in task.dropped] + lesson.viewpoints()
    if toys := lesson.stand_ins():
        pairs = ", ".join(f"{colour} for {name}" for name, colour in toys.items())
        lines.append(f"In simulation, plain toys stand in: {pairs}.")
    return requests.ShowTask(understood=lines, tree=plan(task, looks), scene=scene), None


def _play_area(upload: Upload) -> Array:
    from ontogeny.agent.runs.brains import STARTING_BRAIN
    from ontogeny.agent.runs.checkpoints import read_checkpoint
    from ontogeny.agent.teaching.watch import play_area

    run = upload.run
    if (last := read_checkpoint(run)) and last.brain:
        return play_area(None, str(run))
    if (run / STARTING_BRAIN).exists():
        return play_area(None, str(run / STARTING_BRAIN))
    return play_area(read_manifest(run).body, None)


def _tree(upload: Upload) -> Understood:
    with as_text(upload.path):
        text = upload.path.read_text(encoding="utf-8-sig")
    beside = {name: _document(text, name) for name, text in upload.label.beside.items()}
    scene = beside.pop(f"{upload.label.title}.scene.yaml", None)
    if beside:
        text = dump(_inlined(_document(text, upload.label.source), beside))
    # Only the robot has a run's plugins, so then it alone can check the tree.
    lines = [] if read_manifest(upload.run).plugins else [_checked(upload, text)]
    if scene and not upload.label.particulars.swap:
        tree = _document(text, upload.label.source)
        return requests.ShowTask(understood=lines, tree=tree, scene=scene), None
    return requests.RunTree(understood=lines, text=text, swap=upload.label.particulars.swap), None


def _checked(upload: Upload, text: str) -> str:
    """Return what a tree is, in a line, or raise its problems."""
    try:
        file = check_tree(upload.run, text)
    except BadInput as error:
        raise BadInput(
            replace(problem, file=upload.label.source)
            if Path(problem.file or "").parent == Path()
            else problem
            for problem in error.problems
        ) from None
    return file.description[:1000] or f"A tree of {file.size} node{'s' * (file.size > 1)}."


def _document(text: str, name: str) -> Any:
    problems: list[Problem] = []
    document = parse(text.encode(), name, problems)
    if problems:
        raise BadInput(problems)
    return plain(document)


def _inlined(tree: Any, looks: dict[str, Any]) -> Any:
    """Put each file of looks in the place of its name."""
    if isinstance(tree, dict):
        return {
            key: looks.get(value, value)
            if key == "looks" and isinstance(value, str)
            else _inlined(value, looks)
            for key, value in tree.items()
        }
    return [_inlined(item, looks) for item in tree] if isinstance(tree, list) else tree
