"""Working out, from a model's structure alone, which joints are the arm and which the gripper."""

from dataclasses import dataclass

import mujoco
import numpy as np

from ontogeny.hardware.documents import BadInput, suggest
from ontogeny.hardware.interface import Array
from ontogeny.hardware.makers.skeleton import Skeleton, movable_joints

FEWEST, MOST = 4, 7


@dataclass(frozen=True)
class Limb:
    arm: list[str]
    gripper: str
    gearing: dict[str, float]
    """How far each joint of the hand, the gripper's own too, moves for a unit of that one."""


def find_limbs(model: mujoco.MjModel) -> list[list[str]]:
    """Return the joints of each arm in a model, without those of its hand."""
    parents = {
        name: link.parent
        for name, link in Skeleton.of_model(model, movable_joints(model)).links.items()
    }
    children = {name: [c for c in parents if parents[c] == name] for name in (None, *parents)}
    depths: dict[str, int] = {}
    for name in reversed(parents):
        depths[name] = 1 + max((depths[child] for child in children[name]), default=0)
    limbs = []
    chains = [[name] for name in children[None]]
    while chains:
        chain = chains.pop(0)
        onward = children[chain[-1]]
        if len(onward) == 1 or len(chain) < FEWEST:
            chains[:0] = [[*chain, name] for name in onward]
        elif any(depths[name] > FEWEST for name in onward):
            # No finger has so many joints: this is a trunk, and arms start from it.
            chains[:0] = [[name] for name in onward]
        elif len(arm := chain if onward else chain[:-1]) >= FEWEST:
            limbs.append(arm[-MOST:])
    if not limbs:
        raise BadInput(
            f"the model has no chain of {FEWEST} or more joints that ends in a gripper; "
            f"its joints are: {', '.join(parents) or 'none'}"
        )
    return limbs


def choose_limb(model: mujoco.MjModel, limbs: list[list[str]], joint: str | None) -> Limb:
    """Return the arm that has a joint, or the first, with its hand."""
    arm = next((limb for limb in limbs if joint is None or joint in limb), None)
    if arm is None:
        names = [name for limb in limbs for name in limb]
        raise BadInput(f"no arm has the joint '{joint}'; {suggest(str(joint), names)}")
    skeleton = Skeleton.of_model(model, movable_joints(model))
    hand = skeleton.beyond(arm[-1])
    by_joint = model.actuator_trntype == mujoco.mjtTrn.mjTRN_JOINT
    driven = {model.joint(index).name for index in model.actuator_trnid[by_joint, 0]}
    tips = _fingertips(skeleton, arm[-1])
    # A hand may have a joint that moves no finger, such as the crank of Interbotix's.
    carriers = [name for name in hand if tips.keys() & {name, *skeleton.beyond(name)}]
    gripper = next((name for name in carriers if name in driven), carriers[0])
    return Limb(arm, gripper, _gearing(model, skeleton, arm[-1], gripper))


def span_of(model: mujoco.MjModel, name: str) -> tuple[float, float]:
    joint = model.joint(name)
    if joint.limited[0]:
        return float(joint.range[0]), float(joint.range[1])
    return (-0.05, 0.05) if joint.type[0] == mujoco.mjtJoint.mjJNT_SLIDE else (-np.pi, np.pi)


def _fingertips(skeleton: Skeleton, palm: str) -> dict[str, Array]:
    """Return the farthest point of each of the two ends of the hand that reach farthest."""
    wrist, tips = skeleton.links[palm].anchor, {}
    for name in skeleton.beyond(palm):
        if not skeleton.beyond(name):
            points = skeleton.links[name].points
            tips[name] = points[np.linalg.norm(points - wrist, axis=1).argmax()]
    return dict(sorted(tips.items(), key=lambda tip: -np.linalg.norm(tip[1] - wrist))[:2])


def _gearing(
    model: mujoco.MjModel, skeleton: Skeleton, palm: str, gripper: str
) -> dict[str, float]:
    """Solve for how the hand's joints move together.

    The model's own couplings and linkages come first. What they leave free is settled by having
    the fingers move equally and oppositely, and then by keeping them parallel.
    """
    hand, tips = skeleton.beyond(palm), _fingertips(skeleton, palm)
    others = [name for name in hand if name != gripper]
    if not others:
        return {gripper: 1.0}
    data, step = mujoco.MjData(model), 1e-5
    ahead = np.mean(list(tips.values()), axis=0) - skeleton.links[palm].anchor
    ahead /= np.linalg.norm(ahead) + 1e-12

    def strains(nudged: str | None) -> np.ndarray:
        mujoco.mj_resetData(model, data)
        if nudged:
            data.joint(nudged).qpos += step
        mujoco.mj_fwdPosition(model, data)
        coupled = data.efc_pos[data.efc_type == mujoco.mjtConstraint.mjCNSTR_EQUALITY]
        motions = skeleton.motions({nudged: step} if nudged else {})
        ends = [motions[name][0] @ tip + motions[name][1] for name, tip in tips.items()]
        # Linked fingers advance as they close, and both by as much.
        middle = np.append(np.cross(ends[0] + ends[-1], ahead), (ends[0] - ends[-1]) @ ahead)
        turns = np.ravel([motions[name][0] for name in tips])
        return np.concatenate([1e5 * coupled, 1e2 * middle, 0.1 * turns])

    still = strains(None)
    slopes = {name: (strains(name) - still) / step for name in hand}
    matrix = np.column_stack([slopes[name] for name in others])
    ratios = np.linalg.lstsq(matrix, -slopes[gripper], rcond=None)[0]
    # Mirrored fingers are geared one to one, whatever small difference their meshes have.
    ratios = np.where(np.abs(np.abs(ratios) - 1) < 0.15, np.sign(ratios), ratios.round(3))
    geared = {name: float(r) for name, r in zip(others, ratios, strict=True) if abs(r) > 0.05}
    return {gripper: 1.0, **geared}
