"""The manual gives the limits that the code has."""

import re
from importlib import import_module
from pathlib import Path

import pytest

FIGURES = Path(__file__).parents[2] / "docs" / "figures.md"
PAGE = FIGURES.read_text("utf-8").split("\n## Limits\n")[1]
UNITS = {"": 1, "kB": 10**3, "MB": 10**6, "GB": 10**9, "GiB": 2**30, "hours": 3600}
ROWS = {
    "a YAML file": "hardware.documents.syntax.MAX_BYTES",
    "YAML's values": "hardware.documents.syntax.MAX_VALUES MAX_DEPTH",
    "a chain": "hardware.documents.files.MAX_EXTENDS",
    "a dotted key": "hardware.documents.overrides.MAX_KEY_PARTS",
    "problems listed": "hardware.documents.problems.MAX_PROBLEMS",
    "a tree, with": "behaviours.engine.blueprint.MAX_NODES MAX_DEPTH",
    "an expression": "behaviours.engine.expressions.MAX_LENGTH MAX_NESTING MAX_ITEMS",
    "a curriculum": "agent.curriculum.model.MAX_STAGES MAX_CRITERIA MAX_TRIALS",
    "a scene": "hardware.sim.scene.MAX_TOYS MAX_EVENTS",
    "a file of looks": "behaviours.looks.MOST_OBJECTS",
    "a file of expectations": "agent.authoring.expectations.MAX_CASES",
    "a gesture": "behaviours.library.MAX_SECONDS MAX_GESTURES",
    "a maker's model": "hardware.makers.reading.MAX_BYTES hardware.makers.meshes.MAX_MESH_BYTES "
    "hardware.makers.inference.FEWEST MOST",
    "a motion file": "hardware.sources.motion.MAX_BYTES MAX_FRAMES",
    "a recording's clock": "hardware.sources.motion.MAX_SECONDS MIN_RATE MAX_RATE",
    "a BVH": "hardware.sources.bvh.MAX_JOINTS",
    "a TRC": "hardware.sources.cells.MAX_COLUMNS HEADER_WITHIN",
    "an OpenPose": "hardware.sources.openpose.MAX_KEYPOINTS MAX_PEOPLE",
    "a video's": "hardware.sources.video.MAX_SIDE LONGEST_SIDE",
    "a video for": "skills.tasks.video.footage.MAX_SECONDS",
    "a sweep |": "agent.experiments.format.MAX_CONDITIONS MAX_RUNS "
    "agent.experiments.pools.MAX_JOBS",
    "a sweep's": "agent.experiments.parcels.MAX_PARCEL_BYTES",
    "an evaluation": "agent.experiments.protocols.MAX_TRIALS MAX_MOMENTS",
    "one job's": "agent.experiments.measurements.MAX_CELLS",
    "an upload |": "agent.teaching.media.MAX_VIDEO_BYTES MAX_MOTION_BYTES MAX_TREE_BYTES",
    "an uploaded": "agent.teaching.understanding.MAX_WATCHED_S",
    "uploads at once": "agent.console.receiving.MAX_UPLOADS_AT_ONCE MAX_SILENCE_S",
    "waiting in": "agent.teaching.intake.MAX_WAITING MAX_WAITING_BYTES",
    "an inbox entry": "agent.runs.inbox.MAX_ENTRY_BYTES",
    "any other request": "agent.console.limits.MAX_MESSAGE_BYTES",
    "a demonstration's": "agent.teaching.particulars.MAX_NAME_CHARACTERS",
    "cameras in": "agent.console.streams.MAX_CAMERAS agent.console.camera.MAX_FRAME_SIDE",
    "streamed": "agent.console.mirroring.MAX_STREAMED_JOINTS",
    "requests that": "agent.console.limits.MAX_REQUESTS_PER_S",
    "messages on": "agent.console.streams.MAX_MESSAGES_PER_S",
    "breakpoints": "agent.live.snapshot.MAX_BREAKPOINTS",
    "a tree that is sent": "agent.live.visits.MAX_SECONDS",
    "a demonstration with": "agent.live.visits.MAX_UNTOUCHED_SECONDS",
    "nodes shown": "agent.live.portrait.MAX_NODES_SHOWN",
    "a brain": "agent.runs.state.MAX_BYTES",
    "camera frames": "agent.runs.frames.MAX_BYTES",
    "a logged list": "agent.runs.values.MAX_ITEMS MAX_DEPTH",
    "logged text": "agent.runs.values.MAX_TEXT",
    "`log why`": "agent.runs.why.MOST_ATTEMPTS MOST_CAUSES MOST_BLOCKS",
}
"""How each row starts, and its constants in order. A bare name is in the module named before it."""


@pytest.mark.parametrize("row", ROWS)
def test_a_row_gives_the_codes_limits(row):
    limits, module = [], None
    for dotted in ROWS[row].split():
        path, _, name = dotted.rpartition(".")
        module = import_module(f"ontogeny.{path}") if path else module
        limits.append(getattr(module, name))
    line = next(line for line in PAGE.splitlines() if line.startswith(f"| {row}"))
    figures = re.findall(r"(\d[\d,.]*) ?([kMG]i?B|hours|)", line.split("|")[2])
    stated = [float(number.replace(",", "")) * UNITS[unit] for number, unit in figures]
    assert stated[: len(limits)] == limits
