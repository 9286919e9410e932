"""Where to move next, in order to learn: gazes that keep toys in view, and safe arm postures."""

from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import Literal

import numpy as np

from ontogeny.skills.arrays import UP, Array, across, normalised, nudges, rotations
from ontogeny.skills.control.clearance import Clearance
from ontogeny.skills.control.inverse import facing_jaw, gaze_posture, hand_posture
from ontogeny.skills.maps.first_guess import Anatomy
from ontogeny.skills.maps.learning import one_thread
from ontogeny.skills.maps.model import BodyModel
from ontogeny.skills.maps.sightings import Sightings
from ontogeny.skills.maps.uncertainty import Uncertainty
from ontogeny.skills.vision.blobs import WIDTH

Strategy = Literal["uniform", "goal", "curiosity"]
_CHOICES = 4
_WELL_IN_VIEW = 0.8 * np.array([WIDTH / 2, WIDTH * 3 / 8])
_DRAWS = 200
_BEYOND_SHOWN = 0.08


def wiggles(anatomy: Anatomy, joints: list[int], travels: Array) -> list[tuple[int, float]]:
    """Return each joint with a position to either side of its rest.

    If a person has shown postures, no joint of the arm goes much beyond where those took it.
    """
    low, high, arm = anatomy.low.copy(), anatomy.high.copy(), anatomy.arm
    if len(anatomy.shown):
        shown = np.vstack([anatomy.rest[arm], anatomy.shown])
        low[arm] = np.maximum(low[arm], shown.min(axis=0) - _BEYOND_SHOWN)
        high[arm] = np.minimum(high[arm], shown.max(axis=0) + _BEYOND_SHOWN)
    return [
        (joint, float(np.clip(anatomy.rest[joint] + way * travel, low[joint], high[joint])))
        for joint, travel in zip(joints, travels, strict=True)
        for way in (1, -1)
    ]


def in_view(model: BodyModel, postures: Array, point: Array) -> np.ndarray:
    """Say, for one posture or for each of many, whether both eyes would see a point well."""
    pixels = np.array([camera.project(point) for camera in model.cameras(postures)])
    return np.asarray((np.abs(pixels) < _WELL_IN_VIEW).all(axis=(0, -1)))


def next_glance(
    model: BodyModel, anatomy: Anatomy, posture: Array, toys: Array, chance: np.random.Generator
) -> Array:
    """Draw a head posture from which most of the toys at `toys` are still in view."""
    head = anatomy.head
    middle = gaze_posture(model, anatomy, posture, toys.mean(axis=0))
    draws = np.tile(middle, (10 * _DRAWS, 1))
    draws[:, head] += chance.uniform(-0.35, 0.35, (len(draws), len(head)))
    draws[:, head] = np.clip(draws[:, head], anatomy.low[head], anatomy.high[head])
    counts = np.sum([in_view(model, draws, toy) for toy in toys], axis=0)
    return draws[np.argmax(counts >= min(counts.max(), max(len(toys) - 1, 1)))]


def next_posture(
    model: BodyModel,
    anatomy: Anatomy,
    sightings: Sightings,
    posture: Array,
    trust: float,
    strategy: Strategy,
    seed: int,
) -> Array | None:
    """Choose a posture to babble, with the head on the hand, that a straight move reaches safely.

    The range widens, and the margin narrows, as `trust` goes from 0 to 1. `uniform` draws joint
    angles; `goal` draws a place to grasp at; `curiosity` draws several of both, and takes the one
    that would most lessen the model's uncertainty about those places.
    """
    chance = np.random.default_rng(seed)
    anywhere, grasps = (
        _safe_postures(model, anatomy, posture, trust, draw, chance)
        for draw in (_any_posture, _like_a_grasp)
    )
    if strategy != "curiosity":
        return next(anywhere if strategy == "uniform" else chain(grasps, anywhere), None)
    goals = list(islice(grasps, _CHOICES))
    choices = goals + list(islice(anywhere, _CHOICES))
    if not choices:
        return None
    with one_thread():
        gains = Uncertainty(model, sightings, anatomy.baseline).gains(choices, goals or choices)
    return choices[int(gains.argmax())]


def _safe_postures(
    model: BodyModel,
    anatomy: Anatomy,
    posture: Array,
    trust: float,
    draw: Callable[[BodyModel, Anatomy, float, np.random.Generator], Array],
    chance: np.random.Generator,
) -> Iterator[Array]:
    spread, margin = 0.2 + 0.8 * trust, 0.055 - 0.025 * trust
    clearance = Clearance(model)
    for _ in range(_DRAWS if draw is _any_posture else _DRAWS // 8):
        goal = draw(model, anatomy, spread, chance)
        if len(anatomy.shown):
            # Start between two postures that a person has shown, and stray as trust grows.
            safe = chance.dirichlet([1, 1]) @ chance.choice(anatomy.shown, 2)
            goal[anatomy.arm] = safe + trust * (goal[anatomy.arm] - safe)
        goal[anatomy.grip] = chance.uniform(anatomy.low[anatomy.grip], anatomy.high[anatomy.grip])
        goal = np.clip(goal, anatomy.low, anatomy.high)
        if clearance.gaps(goal, 0.0).min() < margin or not _shows_markers(model, goal):
            continue
        hand = model.hand_pose(goal).markers.mean(axis=0)
        goal[anatomy.head] = posture[anatomy.head]
        goal = gaze_posture(model, anatomy, goal, hand)
        if in_view(model, goal, hand) and clearance.allows(posture, goal, 0.0, margin):
            yield goal


def _any_posture(
    model: BodyModel, anatomy: Anatomy, spread: float, chance: np.random.Generator
) -> Array:
    goal = anatomy.rest.copy()
    travel = np.minimum((anatomy.high - anatomy.low) * 0.3, 1.1) * spread
    goal[anatomy.arm] += chance.uniform(-travel, travel)[anatomy.arm]
    return goal


def _like_a_grasp(
    model: BodyModel, anatomy: Anatomy, spread: float, chance: np.random.Generator
) -> Array:
    low, high = model.play_area + np.array([[-0.04], [0.04]])
    anywhere = np.append(chance.uniform(low, high), chance.uniform(0.035, 0.15))
    resting = model.hand_pose(anatomy.rest).grasp_point
    point = resting + spread * (anywhere - resting)
    jaw = rotations(UP, np.array(spread * chance.uniform(-1, 1))) @ facing_jaw(model, point)
    approach = nudges(chance.normal(0, 0.1, 3)) @ -UP
    return hand_posture(model, anatomy, anatomy.rest, point, jaw, approach=approach)


def _shows_markers(model: BodyModel, posture: Array) -> bool:
    """Say whether the hand turns its marked side to the eyes, neither edge on nor end on."""
    pose = model.hand_pose(posture)
    to_eyes = np.mean([eye.camera.position for eye in model.eyes], axis=0) - pose.grasp_point
    sight = normalised(to_eyes)
    marked = across(across(pose.markers[2] - pose.grasp_point, pose.approach), pose.jaw)
    return bool(
        np.linalg.norm(to_eyes) > 0.28 and sight @ marked > 0.3 and abs(sight @ pose.jaw) < 0.5
    )
