"""Examining a simulated body: what its cameras see, where it reaches, and its first lessons."""

import itertools

import mujoco
import numpy as np
from py_trees.common import Status

from ontogeny.agent.doctor.findings import Findings, unseen_markers
from ontogeny.agent.evaluation import Examiner
from ontogeny.agent.runtime.agent import Agent
from ontogeny.agent.runtime.being import Being
from ontogeny.agent.runtime.settings import Settings
from ontogeny.behaviours.engine.loader import load_tree
from ontogeny.behaviours.engine.registry import Registry
from ontogeny.hardware.bodies.body import Body
from ontogeny.hardware.interface import Array
from ontogeny.hardware.makers.cameras import outline
from ontogeny.hardware.makers.skeleton import Skeleton
from ontogeny.hardware.makers.workspace import Arm
from ontogeny.hardware.sim.scene import load_scene
from ontogeny.hardware.sim.world import World

_TRIES, _PATIENCE_TICKS = 3, 3000


def examine_simulated(body: Body, settings: Settings, seed: int, findings: Findings) -> None:
    being = Being(body, seed, None, seed, settings)
    being.set_scene(load_scene("toys_and_mat"))
    robot, spec = being.caregiver.robot, being.spec
    head, arm = spec.indices("head"), spec.indices("arm")
    findings.facts.append(
        f"{spec.name}: {len(arm)} arm joints, {'a moving head' if head else 'two fixed cameras'}, "
        f"{spec.baseline:.3f} m between the cameras, toys of {100 * body.toy_size:.1f} cm"
    )
    images = being.eye_images()
    for eye, image in zip(("left", "right"), images, strict=True):
        findings.show(f"{eye} camera", image)
    findings.add_panel("at rest", being.picture())

    corners = np.array(list(itertools.product(body.play_area.x, body.play_area.y)))
    problems = [*_grip_troubles(robot.world), *_reach_troubles(robot.world, corners)]
    if not head:
        problems += unseen_markers(images, list(body.markers))
        for index, eye in enumerate(("left", "right")):
            view = robot.view(index)
            local = view.local(outline(body.play_area))
            pixels = view.pixels(local)
            if (local[:, 2] < 0).any() or (
                (pixels < 0) | (pixels > [view.width, view.height])
            ).any():
                problems.append(
                    f"the {eye} camera does not see all of the play area; "
                    "turn it, move it back, or shrink `play_area`"
                )
    findings.problems += problems or _first_lessons(being, findings)


def _with_grip(world: World, position: float) -> mujoco.MjData:
    """Return the resting robot with its gripper at a position, once its fingers have got there."""
    spec, saved = world.individual.spec, world.state()
    posture = spec.column("rest") + world.individual.zeros
    posture[spec.indices("gripper")] = position
    for _ in range(20):
        world.step(posture)
    data = world.data
    world.restore(saved)
    return data


def _fingers(world: World, data: mujoco.MjData) -> Array:
    colours = [colour for colour, marker in world.body.markers.items() if marker.part == "finger"]
    return np.array([data.geom(f"marker/{colour}").xpos for colour in colours])


def _grip_troubles(world: World) -> list[str]:
    ((name, grip),) = world.body.joints.gripper.items()
    shut, wide = (
        np.linalg.norm(np.subtract(*_fingers(world, _with_grip(world, position))))
        for position in grip.range
    )
    if wide - shut > world.body.toy_size + 0.005:
        return []
    return [
        f"over its range '{name}' parts the finger markers by {1000 * (wide - shut):.0f} mm, too "
        f"little for toys of {1000 * world.body.toy_size:.0f}; it must be shut at the low end, "
        "with a marker on each finger"
    ]


def _reach_troubles(world: World, corners: Array) -> list[str]:
    spec, data = world.individual.spec, world.data
    indices = spec.indices("arm")
    names = [spec.joints[index].name for index in indices]
    skeleton, rest = Skeleton.of_model(world.model, names), world.joints[indices]
    turn, shift = skeleton.motions(dict(zip(names, rest, strict=True)))[names[-1]]
    fingers = (_fingers(world, data) - shift) @ turn
    point, jaw = fingers.mean(axis=0), fingers[0] - fingers[1]
    approach = point - skeleton.links[names[-1]].anchor
    low, high = (spec.column(end)[indices] for end in ("low", "high"))
    arm = Arm(skeleton, names, low, high, point, *(v / np.linalg.norm(v) for v in (approach, jaw)))
    taken = arm.takes(rest, corners, world.body.toy_size / 2, tilt_deg=45)
    return [
        f"the hand cannot come down on a toy at x {x:g}, y {y:g}; "
        "shrink `play_area`, or widen the joints' ranges"
        for x, y in corners[~taken][:1]
    ]


def _first_lessons(being: Being, findings: Findings) -> list[str]:
    """Let the newborn try, since nothing shows so well whether it can learn."""
    agent, registry, referee = Agent(being), Registry(), Examiner(being).referee
    for stage, part in (("foveation", "eyes"), ("exploration", "arm")):
        for _ in range(_TRIES):
            being.set_scene(load_scene("balls"))
            tree = load_tree(stage, agent.context, registry)
            for _ in range(_PATIENCE_TICKS):
                status = agent.tick(tree)
                if referee.collided():
                    return ["the arm strikes something in its first, blind moves; raise its rest"]
                if status is not Status.RUNNING:
                    break
            if (model := being.mind.brain.model) and (part == "eyes" or model.hand):
                findings.facts.append(f"a newborn learns a first model of its {part}")
                break
        else:
            return [f"a newborn learns nothing of its {part}: {tree.reason}"]
    return []
