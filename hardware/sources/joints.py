"""Finds the arms and the trunk among the joint names of the common skeleton families."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from ontogeny.hardware.documents.problems import suggest
from ontogeny.hardware.sources.motion import refuse

# Most telling first: "RightShoulder" is the collar bone wherever there is also a "RightArm".
_PARTS = {
    "shoulder": "upperarm uparm shldr shldrbend humerus arm shoulder sho acromion acromium",
    "elbow": "forearm forearmbend lowerarm lowarm radius elbow elb",
    "wrist": "wrist hand wristlat wra",
    "hip": "upleg upperleg thigh thighbend femur hip asis asi",
}
_CENTRAL = {"hip": ["midhip", "pelvis", "hips", "hip", "spinebase"], "nose": ["nose"]}
STANDARD = (*(f"{side}_{part}" for side in ("right", "left") for part in _PARTS), "nose")


def match_joints(
    path: Path, names: Sequence[str], given: Mapping[str, str], needed: Sequence[str]
) -> dict[str, int]:
    """Return the index in `names` of each standard joint found. `given` overrides the guess."""
    endings: dict[str, int] = {}
    for index, name in enumerate(names):
        # Exporters put the rig's name in front, as in "mixamorig:RightArm" or "Bip01 R Hand".
        words = re.findall(r"[a-z0-9]+", name.lower())[-8:]
        for start in range(len(words)):
            endings.setdefault("".join(words[start:]), index)
    whole = {re.sub(r"[^a-z0-9]", "", name.lower()): index for index, name in enumerate(names)}
    found = {}
    for joint in STANDARD:
        side, _, part = joint.rpartition("_")
        sided = [
            spelling
            for word in _PARTS.get(part, "").split()
            for mark in (side, side[0])
            for spelling in (mark + word, word + mark)
        ]
        matches = [whole.get(word, endings.get(word)) for word in sided]
        matches += [whole.get(word) for word in _CENTRAL.get(part, [])]
        if (first := next((match for match in matches if match is not None), None)) is not None:
            found[joint] = first
    folded = [name.casefold() for name in names]
    for joint, name in given.items():
        if joint not in STANDARD:
            raise refuse(path, f"--joint: unknown joint '{joint}'; {suggest(joint, STANDARD)}")
        if name.casefold() not in folded:
            raise refuse(path, f"--joint {joint}: it has no joint '{name}'; {suggest(name, names)}")
        found[joint] = folded.index(name.casefold())
    if missing := [joint for joint in needed if joint not in found]:
        listed = ", ".join(names[:200]) + (", ..." if len(names) > 200 else "")
        options = " ".join(f"--joint {joint}=NAME" for joint in missing)
        raise refuse(path, f"cannot tell which joint is which; add {options}, from: {listed}")
    return found


def needed_joints(side: str, dimensions: int) -> list[str]:
    """What imitating one arm takes. A picture shows which way is up; points in space do not."""
    hips = ["right_hip", "left_hip"] if dimensions == 3 else []
    return ["right_shoulder", "left_shoulder", f"{side}_elbow", f"{side}_wrist", *hips]
