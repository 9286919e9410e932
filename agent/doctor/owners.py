"""Whoever moves the limp arm while its body is recorded: a person, or in a rehearsal a script."""

from collections.abc import Iterator, Sequence
from typing import Literal, Protocol

import numpy as np

from ontogeny.hardware.clock import TICK_S
from ontogeny.hardware.colours import paint
from ontogeny.hardware.documents import BadInput
from ontogeny.hardware.emulator.bench import Bench
from ontogeny.hardware.interface import Array
from ontogeny.hardware.real.devices import Clock
from ontogeny.hardware.real.person import Person, await_answer, readiness
from ontogeny.hardware.sim.world import UNSEEN

Step = Literal["support", "bare", "baseline", "shut", "open", "rest", "face", "again"]
Movement = Literal["ranges", "postures"]
_GLANCE = 0.1


class Owner(Protocol):
    def tell(self, text: str) -> None: ...

    def do(self, step: Step, text: str) -> str:
        """Do as the text asks, and return the answer."""

    def wear(self, colours: Sequence[str], text: str) -> None:
        """Put markers of these colours on a finger, the other finger and the wrist."""

    def move(self, movement: Movement, text: str) -> Iterator[None]:
        """Move the arm as the text asks, yielding at each tick until that is done."""


class AskedOwner:
    def __init__(self, person: Person, clock: Clock) -> None:
        self._person, self._clock = person, clock

    def tell(self, text: str) -> None:
        self._person.tell(text)

    def do(self, step: Step, text: str) -> str:
        if step == "baseline":
            return await_answer(self._person, text, self._idle)
        self._await(text)
        return ""

    def wear(self, colours: Sequence[str], text: str) -> None:
        self._await(text)

    def move(self, movement: Movement, text: str) -> Iterator[None]:
        return self._until_ready(text)

    def _await(self, text: str) -> None:
        for _ in self._until_ready(text):
            pass

    def _until_ready(self, text: str) -> Iterator[None]:
        self._person.tell(text)
        while (ready := readiness(self._person)) is None:
            self._idle()
            yield
        if not ready:
            raise BadInput("you said no, so nothing was recorded")

    def _idle(self) -> None:
        self._clock.wait_until(self._clock.now() + TICK_S)


class ScriptedOwner:
    """Does with a simulated body what a person would be asked to."""

    def __init__(self, bench: Bench) -> None:
        self._bench, self._spec = bench, bench.robot.spec
        self._rest = self._spec.column("rest")
        markers = sorted(self._spec.markers, key=lambda marker: marker.part)
        self._markers = [f"marker/{marker.colour}" for marker in markers]
        self._colours = [marker.colour for marker in markers]

    def tell(self, text: str) -> None:
        """A script need not be told."""

    def do(self, step: Step, text: str) -> str:
        if step == "again":
            raise BadInput(f"this body cannot be rehearsed: {text.splitlines()[0]}")
        posture, (grip,) = self._rest.copy(), self._spec.indices("gripper")
        ends = {"shut": self._spec.joints[grip].low, "open": self._spec.joints[grip].high}
        posture[grip] = ends.get(step, posture[grip])
        for _ in self._glide(posture, 25):
            pass
        if step == "face":
            self._face_hand()
        self._dress(hidden=step == "bare")
        return str(self._spec.baseline * 100) if step == "baseline" else ""

    def wear(self, colours: Sequence[str], text: str) -> None:
        self._colours = list(colours)
        self._dress(hidden=False)

    def move(self, movement: Movement, text: str) -> Iterator[None]:
        arm, low, high = (
            self._spec.indices("arm"),
            self._spec.column("low"),
            self._spec.column("high"),
        )
        # The script cannot see where the table is, so it has the table out of the way.
        self._bench.world.furnish(False, [])
        self._dress(hidden=False)
        if movement == "ranges":
            for joint in range(len(low)):
                for end in (low, high, self._rest):
                    yield from self._glide(
                        np.where(np.arange(len(low)) == joint, end, self._rest), 60
                    )
        else:
            yield from self._wander(arm, low, high)
        self._bench.world.furnish(True, [])
        self._dress(hidden=False)

    def _face_hand(self) -> None:
        """Turn each joint of the head in turn, for as long as that brings the hand more in view."""

        def astray(posture: Array) -> float:
            for _ in self._glide(posture, 12):
                pass
            hand = self._bench.world.marker_centres().mean(axis=0)
            seen = np.array([self._bench.robot.view(eye).local(hand) for eye in (0, 1)])
            return float(np.arctan2(np.hypot(*seen[:, :2].T), seen[:, 2]).max())

        best = np.array(self._bench.held)
        least = astray(best)
        for joint in self._spec.indices("head"):
            for turn in _GLANCE * np.outer([1, -1], np.arange(len(best)) == joint):
                while (error := astray(best + turn)) < least - _GLANCE / 4:
                    best, least = best + turn, error
        astray(best)

    def _wander(self, arm: list[int], low: Array, high: Array) -> Iterator[None]:
        chance, home = np.random.default_rng(0), self._rest.copy()
        head = self._spec.indices("head")
        home[head] = np.array(self._bench.held)[head]
        for _ in range(16):
            goal = home.copy()
            goal[arm] += chance.uniform(-0.35, 0.35, len(arm))
            for _ in self._glide(np.clip(goal, low, high), 24):
                yield
                if self._bench.world.marker_centres()[:, 2].min() < 0.085:
                    break
            yield from self._glide(home, 20)

    def _glide(self, goal: Array, ticks: int) -> Iterator[None]:
        start = np.array(self._bench.held)
        for share in np.minimum(np.arange(1, ticks + 1) / (ticks - 8), 1):
            self._bench.held = start + share * (goal - start)
            self._bench.step()
            yield

    def _dress(self, hidden: bool) -> None:
        for name, colour in zip(self._markers, self._colours, strict=True):
            geom = self._bench.world.model.geom(name)
            geom.rgba, geom.group = paint(colour), UNSEEN if hidden else 0
