"""What the simulated caregiver can be asked to do."""

from dataclasses import replace

import numpy as np

from ontogeny.hardware.bodies.body import Area
from ontogeny.hardware.clock import TICK_S
from ontogeny.hardware.interface import Array
from ontogeny.hardware.sim import scripts
from ontogeny.hardware.sim.caregiver import Arrangement, RefusalError, Routine, Steps
from ontogeny.hardware.sim.figure import SHOULDERS, UPPER_ARM, arm_towards

_DRAWS = 400


def eased(seconds: float) -> Array:
    """Return the share of a smooth movement that is done at each of its ticks."""
    ticks = max(round(seconds / TICK_S), 1)
    return (1 - np.cos(np.pi * np.arange(1, ticks + 1) / ticks)) / 2


def _turned(yaw: float) -> Array:
    cosine, sine = np.cos(yaw), np.sin(yaw)
    return np.array([[cosine, -sine, 0], [sine, cosine, 0], [0, 0, 1]])


class SetOut(Routine):
    """Bring the table, and set out the scene's toys afresh."""

    what = "set_out"

    def run(self) -> Steps:
        if not self.caregiver.table_fits():
            raise RefusalError("the robot's arm is where the table should go; rest it first")
        self.world.furnish(True, self.caregiver.new_layout())
        yield


class ClearTable(Routine):
    """Take the toys off the table."""

    what = "clear_table"

    def run(self) -> Steps:
        self.world.furnish(self.world.table, [])
        yield


class MakeRoom(Routine):
    """Take the table away."""

    what = "make_room"

    def run(self) -> Steps:
        if self.world.table:
            self.world.furnish(False, [])
            yield


class AtTable(Routine):
    """A routine in which the caregiver handles toys, keeping out of the cameras' way."""

    @property
    def area(self) -> Area:
        return self.caregiver.scene.area or self.world.body.play_area

    def chosen_toy(self) -> str:
        toys = [name for name, piece in self.world.pieces.items() if not piece.flat]
        toy = self.details.get("toy") or (str(self.chance.choice(toys)) if toys else "")
        if toy not in toys:
            raise RefusalError(f"there is no {toy or 'loose'} toy")
        return toy

    def come(self) -> None:
        area = self.world.body.play_area
        middle = np.array([np.mean(area.x), np.mean(area.y), 0])
        beyond = np.sign(middle[0] - self.caregiver.robot.view(0).position[0])
        # Across the table, unless the cameras are there; then at the robot's left.
        self.yaw = np.pi if beyond > 0 else -np.pi / 2
        ahead, right = _turned(self.yaw)[:, 0], -_turned(self.yaw)[:, 1]
        depth = np.ptp(area.x if beyond > 0 else area.y) / 2
        self.shoulder = middle - (depth + 0.24) * ahead + 0.05 * right + [0, 0, 0.33]
        self.hand = self.home = self.shoulder + 0.05 * ahead + 0.2 * right + [0, 0, -0.17]
        self.elbow_side = right - 0.3 * ahead + [0, 0, 0.6]
        self.grip = np.array([0.03 * beyond, 0.012, 0.048])
        """From a toy's centre to that of the hand that holds it [m]."""

    def hold(self, hand: Array, toy: str | None) -> None:
        self.hand = hand
        arm = arm_towards(self.shoulder, hand, self.elbow_side)
        self.world.show_figure(self.shoulder, self.yaw, *arm)
        if toy:
            self.world.put_toy(toy, hand - self.grip)

    def glide(self, end: Array, toy: str | None = None, arc: float = 0.0) -> Steps:
        start = self.hand
        pace = self.chance.uniform(0.3, 0.45)
        for share in eased(0.25 + float(np.linalg.norm(end - start) + arc) / pace):
            rise = arc * np.sqrt(np.sin(np.pi * share))
            self.hold(start + share * (end - start) + [0, 0, rise], toy)
            yield

    def pause(self, toy: str) -> Steps:
        for _ in eased(0.2):
            self.hold(self.hand, toy)
            yield


class WaveToy(AtTable):
    """Carry the toy `toy` slowly about for `seconds`."""

    what = "wave_toy"

    def run(self) -> Steps:
        toy = self.details.get("toy")
        if toy not in self.world.pieces:
            raise RefusalError(f"there is no {toy} toy to wave")
        self.come()
        start = self.world.toy_centre(toy) + self.grip
        sway = self.chance.choice([-1, 1]) * self.chance.uniform(0.04, 0.07)
        for share in eased(float(self.details.get("seconds", 2.0))):
            rise = np.sin(np.pi * share)
            self.hold(start + np.array([0.02, 2 * sway * np.cos(np.pi * share), 0.1]) * rise, toy)
            yield
        self.world.hide_figure()


class PointAt(AtTable):
    """Point with the forearm at the toy `toy`, or at any, for `seconds`."""

    what = "point_at"

    def run(self) -> Steps:
        self.come()
        self.caregiver.shown = toy = self.chosen_toy()
        target, hand = self.world.toy_centre(toy), self.home
        for _ in range(20):
            elbow = self.shoulder + UPPER_ARM * arm_towards(self.shoulder, hand, self.elbow_side)[0]
            hand = target + 0.14 * (elbow - target) / np.linalg.norm(elbow - target)
        yield from self.glide(hand)
        for _ in eased(float(self.details.get("seconds", 4.0))):
            yield
        self.world.hide_figure()


class RollToy(AtTable):
    """Give the toy `toy`, or any, a flick towards the middle of the play area."""

    what = "roll_toy"

    def run(self) -> Steps:
        self.come()
        centre = self.world.toy_centre(toy := self.chosen_toy())
        way = np.array([np.mean(self.area.x), np.mean(self.area.y), centre[2]]) - centre
        yield from self.glide(centre + self.grip, arc=0.05)
        self.world.push_toy(toy, 0.3 * way / (np.linalg.norm(way) + 1e-9))
        yield from self.glide(self.home, arc=0.05)
        self.world.hide_figure()


class ShowTask(AtTable):
    """Show a task once, of the `kind` asked for or of any that the layout allows.

    With `most` it uses all the toys that it can. The `grip` is from `above` or from the `side`.
    """

    what = "show_task"

    def run(self) -> Steps:
        if self.caregiver.volunteer:
            self.caregiver.shown = self.caregiver.arrangement()
            yield from self.caregiver.volunteer()
            return
        script, ends = self._choose()
        self.caregiver.shown = script
        self.come()
        if self.details.get("grip") == "side":
            self.grip = self.grip * [1.7, 1, 0.4]
        for move, end in zip(script.moves, ends, strict=True):
            yield from self.glide(self.world.toy_centre(move.toy) + self.grip, arc=0.05)
            yield from self.pause(move.toy)
            skyline = max(
                self.world.toy_centre(n)[2] + p.height / 2 for n, p in self.world.pieces.items()
            )
            yield from self.glide(end + self.grip, move.toy, arc=max(0.08, skyline + 0.03))
            yield from self.pause(move.toy)
        yield from self.glide(self.home, arc=0.05)
        self.world.hide_figure()

    def _choose(self) -> tuple[scripts.Script, list[Array]]:
        asked, pieces = self.details.get("kind", "any"), self.world.pieces
        if asked != "any" and asked not in scripts.KINDS:
            raise RefusalError(f"no task is called '{asked}'; try {', '.join(scripts.KINDS)}")
        layout, most = self.caregiver.layout(), bool(self.details.get("most"))
        for kind in self.chance.permutation(scripts.KINDS) if asked == "any" else [asked]:
            for _ in range(_DRAWS * (10 if most else 1)):
                if not (moves := scripts.invent(kind, pieces, self.area, self.chance, most)):
                    break
                script = scripts.Script(moves, layout)
                if ends := scripts.destinations(script, pieces, self.area):
                    return script, ends
        raise RefusalError(f"the toys as they lie leave no room to show the task '{asked}'")


class SetOutAgain(AtTable):
    """Set the same toys out elsewhere, so that the task just shown is still all to do.

    With `crowded`, a toy may be where another has to go.
    """

    what = "set_out_again"

    def run(self) -> Steps:
        shown, world = self.caregiver.shown, self.world
        if isinstance(shown, Arrangement):  # only the person knows what their task meant
            self.caregiver.arrange(shown)
            yield
            return
        if not isinstance(shown, scripts.Script):
            raise RefusalError("no task has been shown")
        for _ in range(_DRAWS):
            pieces = [
                replace(old, centre=(*new.centre[:2], old.height / 2), yaw=new.yaw)
                for new in self.caregiver.new_layout()
                if (old := world.pieces.get(new.colour))
            ]
            start = {piece.colour: np.array(piece.centre) for piece in pieces}
            if self._suits(script := scripts.Script(shown.moves, start, again=True)):
                self.caregiver.shown = script
                world.furnish(True, pieces)
                yield
                return
        raise RefusalError("found no other layout in which the task can be done")

    def _suits(self, script: scripts.Script) -> bool:
        if any(move.how == "place_of" for move in script.moves):
            return True  # Toys can swap places wherever they are.
        crowded = bool(self.details.get("crowded"))
        return bool(scripts.destinations(script, self.world.pieces, self.area, crowded))


class StandInFront(Routine):
    """Face the robot from a little way off, turned a little, with one arm ready to gesture."""

    what = "stand_in_front"

    def run(self) -> Steps:
        self.caregiver.shown = stance = Stance(self.chance)
        self.world.show_figure(*stance.in_world())
        yield


class Gesture(Routine):
    """Move the right arm for `seconds`, through the `postures` asked for, or new ones."""

    what = "gesture"

    def run(self) -> Steps:
        stance = self.caregiver.shown
        if not isinstance(stance, Stance):
            raise RefusalError("nobody is standing in front; ask for stand_in_front first")
        seconds = float(self.details.get("seconds", 3.0))
        try:
            asked = np.radians(np.array(self.details.get("postures", []), float)).reshape(-1, 4)
        except (TypeError, ValueError):
            raise RefusalError("a posture is [elevation, swing, twist, bend] in degrees") from None
        strokes = len(asked) or max(round(seconds), 1)
        for stroke in range(strokes):
            start, end = stance.angles, asked[stroke] if len(asked) else stance.draw(self.chance)
            for share in eased(seconds / strokes):
                stance.angles = start + share * (end - start)
                stance.gesturing = True
                self.world.show_figure(*stance.in_world())
                yield
        stance.gesturing = False


class Stance:
    """Where the caregiver stands to gesture, and how the right arm is held."""

    def __init__(self, chance: np.random.Generator) -> None:
        self.yaw = np.pi + chance.uniform(-0.4, 0.4)
        middle = np.array([chance.uniform(1.35, 1.55), chance.uniform(-0.15, 0.15), 0.41])
        self.shoulder = middle - _turned(self.yaw) @ [0, SHOULDERS / 2, 0]
        self.angles, self.gesturing = self.draw(chance), False

    @staticmethod
    def draw(chance: np.random.Generator) -> Array:
        """Draw the upper arm's elevation and outward swing, its twist, and the elbow's bend."""
        return np.radians(chance.uniform([25, 25, -20, 10], [120, 100, 70, 110]))

    def limbs(self) -> tuple[Array, Array]:
        """Return the unit directions of upper arm and forearm in the caregiver's torso frame."""
        elevation, swing, twist, bend = self.angles
        level = np.array([np.cos(swing), -np.sin(swing), 0])
        upper = np.sin(elevation) * level - [0, 0, np.cos(elevation)]
        upward = np.cos(elevation) * level + [0, 0, np.sin(elevation)]
        across = np.cos(twist) * upward + np.sin(twist) * np.cross(upward, upper)
        return upper, np.cos(bend) * upper + np.sin(bend) * across

    def in_world(self) -> tuple[Array, float, Array, Array]:
        upper, fore = self.limbs()
        return self.shoulder, self.yaw, _turned(self.yaw) @ upper, _turned(self.yaw) @ fore


ROUTINES: tuple[type[Routine], ...] = (
    SetOut,
    ClearTable,
    MakeRoom,
    WaveToy,
    PointAt,
    RollToy,
    ShowTask,
    SetOutAgain,
    StandInFront,
    Gesture,
)
