"""The robot and its tree as they stand, in the terms in which the log gives a past tick."""

from __future__ import annotations

from base64 import b64encode
from typing import TYPE_CHECKING, Any

from ontogeny.agent.runs import frames, moments
from ontogeny.agent.runs.values import plain
from ontogeny.behaviours.engine.node import FAILURE, INVALID

if TYPE_CHECKING:
    from ontogeny.agent.runtime.being import Being
    from ontogeny.behaviours.engine.tree import Tree

MAX_NODES_SHOWN = 5000


def moment(tree: Tree, being: Being | None) -> dict[str, Any]:
    failed = {index: reason for index, reason, _ in tree.journal.failures}
    nodes, blackboard = [], dict(tree.variables)
    for node in tree.nodes[:MAX_NODES_SHOWN]:
        reason = node.feedback_message if node.status is FAILURE else failed.get(node.index)
        nodes.append(
            {
                "path": node.path,
                "kind": node.kind,
                "depth": node.path.count("/"),
                "status": "idle" if node.status is INVALID else node.status.value.lower(),
                "reason": plain(reason),
                "own_reason": bool(reason) and not node.children,
            }
        )
        if node.parent and node.variables is not node.parent.variables:
            blackboard |= {f"{node.parent.path}:{k}": v for k, v in node.variables.items()}
    tick = tree.context.tick - 1
    seen = {
        "tick": tick,
        "time": moments.seconds(tick),
        "status": nodes[0]["status"],
        "nodes": nodes,
        "blackboard": {name: plain(value) for name, value in blackboard.items()},
        "measures": plain(tree.context.measures),
    }
    if not being:
        return seen | {"joints": {}, "commands": {}, "contact": {}, "limited": None}
    names, senses = [joint.name for joint in being.spec.joints], being.observation
    return seen | {
        "joints": dict(zip(names, senses.joints.tolist(), strict=True)),
        "commands": dict(zip(names, being.command.targets.tolist(), strict=True)),
        "contact": {str(finger): force for finger, force in enumerate(senses.contact.tolist())},
        "limited": being.command.limited or None,
    }


def scenery(being: Being | None) -> dict[str, Any] | None:
    if not (being and being.sketcher):
        return None
    setting, pose = being.sketcher.now()
    return {"robot": being.sketcher.robot, "setting": setting, "pose": pose.round(5).tolist()}


def eyes(being: Being | None) -> list[str] | None:
    """Nothing is rendered for a watcher's sake: they can do that from the scenery."""
    images = being and (being.images if being.simulated else being.eye_images())
    return [b64encode(frames.to_jpeg(image)).decode() for image in images] if images else None
