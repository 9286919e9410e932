"""A first body file for a maker's model: joints, markers, cameras, a table and toys to scale."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import mujoco
import numpy as np

from ontogeny.hardware.bodies.body import Area, Body
from ontogeny.hardware.documents import BadInput
from ontogeny.hardware.interface import Array
from ontogeny.hardware.makers.cameras import place_cameras
from ontogeny.hardware.makers.hand import Hand
from ontogeny.hardware.makers.inference import Limb, choose_limb, find_limbs, span_of
from ontogeny.hardware.makers.reading import read_model, stated_speeds
from ontogeny.hardware.makers.skeleton import Skeleton
from ontogeny.hardware.makers.workspace import Arm

_FINGER_BALL, _WRIST_BALL = 0.009, 0.011
_WIDEST, _TOY, _SMALLEST_TOY = 0.085, 0.04, 0.02
_END_STOP = 0.06
"""[rad] Kept from each end of a hinge's range."""
_USUAL_SPEED, _TOP_SPEED = 3.0, 4.5
"""[rad/s] For a hinge whose model gives none; and the most believed, as many give 10 or 100."""
_SLIDE_SPEED = 0.4
_SIGHT = np.radians(42)
"""How steeply the cameras look down."""
_X, _Y, _Z = np.eye(3)


@dataclass(frozen=True)
class Draft:
    body: Body
    remarks: list[str]
    """Choices that the model left open."""


@dataclass(frozen=True)
class _Grip:
    """The gripper's positions when shut, around a toy and wide open, and the toy's size [m]."""

    shut: float
    holding: float
    wide: float
    toy: float


def draft(file: Path, joint: str | None = None, stickers: bool = False) -> Draft:
    """Draft the body of the arm that has `joint`, or of the model's first."""
    model = read_model(file)
    limbs = find_limbs(model)
    limb = choose_limb(model, limbs, joint)
    remarks = [
        f"The model has another arm; for that one, add --joint {other[-1]}"
        for other in limbs
        if other != limb.arm and joint is None
    ]
    skeleton = Skeleton.of_model(model, [*limb.arm, *limb.gearing])
    origin, facing = _stance(model, skeleton, limb)
    skeleton = skeleton.stood(origin, np.radians(facing))
    hand, grip = _hand(model, skeleton, limb)
    balls = _finger_balls(hand, grip.holding)
    low, high = np.transpose([span_of(model, name) for name in limb.arm])
    stop = np.array([0.002 if skeleton.links[name].slides else _END_STOP for name in limb.arm])
    arm = Arm(
        skeleton, limb.arm, low + stop, high - stop, balls.mean(axis=0), hand.approach, hand.jaw
    )
    if not 0.15 < (reach := float(arm.spans.sum())) < 2.5:
        raise BadInput(f"the arm is {reach:.3g} m long; a model must be in metres, and fit a table")

    foot = [shape.points[:, 0].max() for shape in skeleton.base]
    nearest = round(min(max(foot, default=0.04), 0.25 * reach) + 0.08, 2)
    (near, far), half_width = arm.play_area(nearest, grip.toy / 2)
    resting = np.array([near + 0.35 * (far - near), 0, 0.11 + 0.12 * near])
    rest = replace(arm, low=arm.low + 4 * stop, high=arm.high - 4 * stop).easiest(
        resting, [_Y, -_Y]
    )
    turn = arm.pose(rest[None])[1][0]
    # The cameras face the side of the hand, and a wrist that cannot roll decides where that is.
    outlook = _X if abs(turn @ hand.jaw @ _Y) > 0.7 else -_Y
    side = hand.frame[1] * np.sign(turn @ hand.frame[1] @ outlook)

    area = Area(x=(near, far), y=(-half_width, half_width))
    cameras = place_cameras(area, outlook, resting[2])
    edge = max(cameras["left"]["at"][0], far + 0.3) + 0.02
    stroke, speeds = grip.wide - grip.shut, stated_speeds(file)
    # A sticker stands on a tab, turned to the cameras when the hand is at rest.
    normal = np.cos(_SIGHT) * side - np.sin(_SIGHT) * hand.approach if stickers else None
    wear = partial(_marker, hand, grip, normal)
    body = {
        "description": f"The arm of {file.name}, watched by two fixed cameras.",
        "model": str(file),
        "adapt": {"origin": origin, "facing_deg": facing, "gearing": dict(hand.gearing)},
        "joints": {
            "arm": {
                name: {
                    "range": [max(arm.low[n], rest[n] - 3), min(arm.high[n], rest[n] + 3)],
                    "rest": rest[n],
                    "max_speed": min(speeds.get(name, _SLIDE_SPEED), _SLIDE_SPEED)
                    if skeleton.links[name].slides
                    else min(speeds.get(name, _USUAL_SPEED), _TOP_SPEED),
                }
                for n, name in enumerate(limb.arm)
            },
            "gripper": {
                limb.gripper: {
                    "range": [grip.shut, grip.wide],
                    "rest": (2 * grip.holding + grip.wide) / 3,
                    "max_speed": min(speeds.get(limb.gripper, np.inf), 3 * stroke),
                }
            },
        },
        "markers": {
            "cyan": wear("finger", hand.fingers[0], balls[0]),
            "magenta": wear("finger", hand.fingers[1], balls[1]),
            "lime": wear("wrist", hand.palm, _wrist_ball(hand, arm.point, side)),
        },
        "cameras": cameras,
        "varied_links": [
            n for n, span in zip(limb.arm[:-1], arm.spans, strict=False) if span > 0.02
        ],
        "table": {"x": [-0.15, edge], "y": [-0.5, 0.5]},
        "play_area": {"x": list(area.x), "y": list(area.y)},
        "toy_size": grip.toy,
    }
    return Draft(Body.model_validate(_rounded(body)), remarks)


def _stance(model: mujoco.MjModel, skeleton: Skeleton, limb: Limb) -> tuple[Array, float]:
    """Return the point of the table under the first joint, and the way the arm faces [degrees]."""
    first, spans = skeleton.links[limb.arm[0]], {name: span_of(model, name) for name in limb.arm}
    feet = [shape.points[:, 2].min() for shape in skeleton.base]
    origin = np.append(first.anchor[:2], min(feet, default=min(first.points[:, 2].min(), 0.0)))
    tip = skeleton.links[limb.gripper].points.mean(axis=0)
    joints = [skeleton.links[name].anchor for name in limb.arm]
    reach = np.linalg.norm(np.diff([*joints, tip], axis=0), axis=1).sum()
    if first.anchor[2] - origin[2] > 0.5 * reach:
        # An arm on a trunk or a pedestal works at a table, and not on the floor.
        origin[2] = first.anchor[2] - 0.15 * reach
    middle = {name: float(np.mean(span)) for name, span in spans.items()}
    zero = {name: float(np.clip(0, *span)) for name, span in spans.items()}
    zero[limb.arm[0]] = middle[limb.arm[0]]
    ways = []
    for posture in (zero, middle, zero | {limb.arm[1]: zero[limb.arm[1]] + 0.2}):
        turn, shift = skeleton.motions(posture)[limb.gripper]
        ways.append((turn @ tip + shift - origin)[:2])
    way = next((way for way in ways if np.linalg.norm(way) > 0.08), ways[-1])
    return origin.round(4), 90.0 * round(np.degrees(np.arctan2(way[1], way[0])) / 90)


def _hand(model: mujoco.MjModel, skeleton: Skeleton, limb: Limb) -> tuple[Hand, _Grip]:
    """Find the fingers, geared so that they open as the gripper's position rises."""
    low, high = span_of(model, limb.gripper)
    hand = Hand.find(skeleton, limb.arm[-1], limb.gearing, (low, high))
    positions = np.linspace(max(low, hand.straight - 1.3), min(high, hand.straight + 1.3), 80)
    gaps = hand.gaps(positions)
    if gaps.argmax() < gaps.argmin():
        gearing = {name: -ratio for name, ratio in limb.gearing.items()}
        hand = replace(hand, gearing=gearing, straight=-hand.straight)
        positions, gaps = -positions[::-1], gaps[::-1]
    rising = slice(gaps.argmin(), gaps.argmax() + 1)
    widest = min(float(gaps.max()), _WIDEST)
    finger = np.ptp(hand.shape(hand.fingers[0], hand.straight).points @ hand.approach)
    toy = round(
        min(_TOY, widest / 1.7, max(0.4 * finger, 0.03) if hand.palm in hand.fingers else 1), 3
    )
    if toy < _SMALLEST_TOY:
        if widest < _SMALLEST_TOY + 0.008:
            raise BadInput(
                f"the fingers open only {1000 * widest:.0f} mm; the smallest toy needs 28"
            )
        toy = _SMALLEST_TOY
    shut, holding, wide = np.interp([0, toy, widest], gaps[rising], positions[rising])
    return hand, _Grip(shut, holding, wide, toy)


def _finger_balls(hand: Hand, position: float) -> Array:
    """Return a point on the back of each fingertip, so that a held toy is midway between them."""
    first, second = (pad[0] @ hand.frame.T for pad in hand.pads(np.array([position])))
    depth = max(first[:, 2].max(), second[:, 2].max()) - _FINGER_BALL
    first, second = (
        pad[pad[:, 2] > min(depth, pad[:, 2].max()) - _FINGER_BALL] for pad in (first, second)
    )
    middle = (first[:, 0].min() + second[:, 0].max()) / 2
    out = max(first[:, 0].max() - middle, middle - second[:, 0].min())
    # A broad finger would hide a ball that lay close against it.
    out += _FINGER_BALL + 0.3 * max(np.ptp(first[:, 1]) / 2 - 0.006, 0)
    across = (first[:, 1].min() + first[:, 1].max()) / 2
    return np.array([[middle + way * out, across, depth] for way in (1, -1)]) @ hand.frame


def _wrist_ball(hand: Hand, point: Array, side: Array) -> Array:
    """Return a point on the side of the hand that nothing above it hides from the cameras."""
    links = [name for name in (hand.palm, *hand.gearing) if hand.skeleton.links[name].shapes]
    points = np.vstack([hand.shape(name, hand.straight).points for name in links]) - point
    wrist = (point - hand.skeleton.links[hand.palm].anchor) @ hand.approach
    height = float(np.clip(0.8 * wrist, 0.05, 0.075))
    above = -points @ hand.approach - height
    overhang = points @ side - np.maximum(above - _WRIST_BALL, 0) / np.tan(_SIGHT)
    out = overhang[above > -2 * _WRIST_BALL].max(initial=0.01) + _WRIST_BALL
    return point - height * hand.approach + out * side


def _marker(
    hand: Hand, grip: _Grip, normal: Array | None, part: str, link: str, point: Array
) -> dict[str, Any]:
    at = hand.unmoved(link, grip.holding, point) - hand.skeleton.links[link].anchor
    radius = _FINGER_BALL if part == "finger" else _WRIST_BALL
    facing = None if normal is None else normal @ hand.motion(link, grip.holding)[0]
    return {"part": part, "link": link, "at": at, "radius": radius, "facing": facing}


def _rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _rounded(item) for key, item in value.items()}
    if isinstance(value, list | np.ndarray):
        return [_rounded(item) for item in value]
    return round(float(value), 4) + 0.0 if isinstance(value, float) else value
