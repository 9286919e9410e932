"""One demonstration from first to last: making way for it, doing it, and clearing up after it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING, Any

from py_trees.common import Status

from ontogeny.agent.live import requests
from ontogeny.agent.live.agenda import understanding
from ontogeny.agent.live.cards import Stand
from ontogeny.agent.live.confinement import Confined
from ontogeny.agent.live.snapshot import HELD_STILL_S, LOST_S
from ontogeny.agent.live.table import Table
from ontogeny.agent.live.work import SafePoint
from ontogeny.behaviours.engine.loader import load_tree
from ontogeny.behaviours.engine.node import Crash
from ontogeny.hardware.clock import TICK_S
from ontogeny.hardware.documents import BadInput

if TYPE_CHECKING:
    from ontogeny.agent.live.agenda import Item
    from ontogeny.agent.live.host import Host
    from ontogeny.agent.runs.inbox import Entry
    from ontogeny.agent.runtime.agent import Notes
    from ontogeny.behaviours.engine.tree import Tree

STAGE = "demonstration"
"""The stage under which the log has each one's ticks."""
MAX_SECONDS = 600
MAX_UNTOUCHED_SECONDS = 120
_SHOWN = "just shown?"
"""A name that no gesture of a library can have."""
Ending = tuple[Stand, str]


class Visits:
    def __init__(self, host: Host) -> None:
        self._host, self._being, self._context = host, host.agent.being, host.agent.context
        self._table = Table(self._being)
        self._prompt, self._mirroring = "", False
        self._heard: dict[str, Any] | None = None
        host.agent.watchers.append(self._listen)

    @property
    def in_company(self) -> bool:
        """Whether a person is moving with the robot at this moment."""
        return self._mirroring or self._table.in_use

    @property
    def prompt(self) -> str:
        if self._mirroring and self._host.unheard * TICK_S > HELD_STILL_S:
            return "Holding still: nothing is coming from the camera."
        if self._mirroring and self._being and not self._being.mind.shown_arm:
            return "Holding still: your arm is out of sight."
        return self._table.prompt or self._prompt

    def locks(self) -> dict[str, str]:
        """Say why the demonstrations of each stage have to wait."""
        locks, being = dict(self._context.locked), self._being
        if being and being.cannot("gesture"):  # it could not look at a person, but now it need not
            locks.pop("gesture", None)
            locks |= {"gesture": locks["reach"]} if "reach" in locks else {}
        if being and not (being.mind.brain.model and being.mind.brain.model.hand):
            for stage in ("gesture", "task"):
                locks.setdefault(stage, "the robot has not yet learned how its arm moves")
        return locks

    def vet(self, item: Item, entry: Entry) -> None:
        """Note what a demonstration needs, or raise BadInput if it can never be done."""
        request, wants_robot = item.request, True
        if isinstance(request, requests.RunTree):
            tree = self._host.load(item)[0]
            item.needs = [] if request.swap else sorted({n.stage for n in tree.nodes if n.stage})
            wants_robot = any(node.needs_robot for node in tree.nodes)
        elif isinstance(request, requests.SetOut):
            self._table.scene(request.scene)
        elif isinstance(request, requests.ShowTask):
            self._task(item.id, request)
            self._table.scene(request.scene)
            item.needs = ["task"]
        else:
            item.needs = ["task" if item.watches else "gesture"]
        if entry.kind == "gesture":
            requests.unpacked(entry.payload)
        if wants_robot and not self._being:
            raise BadInput("this run has no robot; start one with `play idle --brain graduate`")

    def receive(self, item: Item) -> None:
        agenda, log, context = self._host.agenda, self._host.run.log, self._context
        locked, context.locked = context.locked, self.locks()
        agenda.current = item
        agenda.tell(item.id, "watching" if item.watches else "playing")
        agenda.review(context.locked)
        log.begin_trial(STAGE)
        try:
            self._prompt = "Making way for the demonstration."
            stuck = self.settle(toys=False)
            context.measures.clear()
            ending: Ending = "failed", f"the robot could not put down the {stuck} toy"
            stand, why = self._attempt(item) if item.id in agenda.items and not stuck else ending
            measures = dict(context.measures)
            self._prompt = ""
            self.settle(toys=False)
        finally:
            agenda.current, context.locked, self._prompt = None, locked, ""
        if item.id not in agenda.items:
            stand, why = "discarded", ""
        log.end_trial({"done": True, "failed": False}.get(stand), measures, None, why)
        if stand != "discarded":
            swapped = stand == "done" and getattr(item.request, "swap", False)
            item.why = why
            agenda.tell(item.id, stand, why, **{"swapped": True} if swapped else {})
        agenda.review(self.locks())

    def settle(self, toys: bool) -> str | None:
        """Put down what is held, rest, and have the table back, with `toys` on it if asked.

        Return the toy that is still in the hand, if one is.
        """
        self._context.measures.clear()
        if not (being := self._being):
            return None
        self._table.withdraw(keep_drags=self._awaits_drags())
        inputs = {"holding": being.mind.situation.held is not None}
        tree = load_tree("live/make_way", self._context, self._host.registry, inputs)
        while self._host.live(tree) == Status.RUNNING:
            pass
        self._table.withdraw(keep_drags=self._awaits_drags())
        held = being.mind.situation.held
        self._table.restore(toys)
        being.mind.situation.held = held
        return held.colour if held else None

    def draggable(self, at_school: bool) -> bool:
        current = self._host.agenda.current
        free = isinstance(current.request, requests.RunTree) if current else not at_school
        return self._table.showing or (free and self._table.has_toys)

    def drag(self, details: dict[str, Any], at_school: bool) -> None:
        if self._awaits_drags() or self.draggable(at_school):
            self._table.drag(details)

    def step(self) -> None:
        """Let the caregiver's hand go on with drags that belong to no showing."""
        if self._table.in_use and not self._awaits_drags():
            self._table.step()

    def _awaits_drags(self) -> bool:
        agenda = self._host.agenda
        return any(item and item.watches for item in (agenda.current, agenda.next))

    def _attempt(self, item: Item) -> Ending:
        """Nothing that goes wrong in a demonstration is the run's trouble."""
        request = item.request
        try:
            if isinstance(request, requests.RunTree):
                self._prompt = ""
                return ("done", "") if request.swap else self._follow(item, *self._host.load(item))
            if isinstance(request, requests.SetOut):
                self._table.set_out(request.scene)
                return "done", ""
            if isinstance(request, requests.ShowTask):
                self._table.set_out(request.scene, unless_there=not request.scene)
                self._prompt = "Doing the task that was shown."
                return self._follow(item, *self._task(item.id, request))
            if item.watches:
                return self._watch(item)
            return self._mirror(item) if item.mirrors else self._gesture(item)
        except (BadInput, Crash) as error:
            return "failed", str(error)
        except Exception as error:  # the log has its traceback; a log that is broken raises again
            return "failed", f"{type(error).__name__}: {error}"

    def _follow(
        self,
        item: Item,
        tree: Tree,
        confined: Confined | None = None,
        over: Callable[[], Ending | None] = lambda: None,
    ) -> Ending:
        """Tick a tree until it ends, is discarded, takes too long, or is otherwise `over`."""
        host, safe = self._host, SafePoint()
        limit = self._context.after(MAX_SECONDS)
        while (status := host.live(tree, confined)) == Status.RUNNING:
            ending = over() if item.id in host.agenda.items else ("discarded", "")
            if self.in_company and (item.mirrors or item.watches):
                limit += 1
            if not ending and self._context.tick >= limit:
                ending = "failed", f"it was still running after {MAX_SECONDS} s"
            if ending and safe.reached(tree):
                with confined.entered() if confined else nullcontext():
                    host.agent.halt(tree)
                return ending
        return ("done", "") if status == Status.SUCCESS else ("failed", tree.reason)

    def _task(self, id_: int, request: requests.ShowTask) -> tuple[Tree, Confined]:
        confined = Confined(self._host.run.manifest, sent_as=id_)
        with confined.entered():
            return load_tree(request.tree, self._context, self._host.registry), confined

    def _shipped(self, name: str, **inputs: Any) -> Tree:
        return load_tree(f"live/{name}", self._context, self._host.registry, inputs)

    def _gesture(self, item: Item) -> Ending:
        assert self._being
        taught, self._prompt = self._being.mind.taught, "Doing the gesture that was shown."
        taught[_SHOWN] = self._host.agenda.gesture(item.original)
        self._table.make_room()
        try:
            return self._follow(item, self._shipped("gesture", gesture=_SHOWN))
        finally:
            del taught[_SHOWN]

    def _mirror(self, item: Item) -> Ending:
        assert self._being
        host, mind = self._host, self._being.mind

        def over() -> Ending | None:
            if item.finished:
                return "done", ""
            if host.unheard * TICK_S > LOST_S:
                return "done", f"nothing came for {LOST_S:g} s"
            other = host.agenda.next
            return ("waiting", "it gave way") if other and not other.mirrors else None

        metric = "arm" if mind.anatomy.head else "hand"
        tree = self._shipped("mirror", metric=metric, table=self._table.make_room())
        with self._moving_together():
            return self._follow(item, tree, over=over)

    @contextmanager
    def _moving_together(self) -> Iterator[None]:
        assert self._being
        self._mirroring, self._host.unheard, self._prompt = True, 0, "Mirroring you."
        try:
            yield
        finally:
            self._mirroring, self._being.mind.shown_arm = False, None

    def _watch(self, item: Item) -> Ending:
        assert isinstance(item.request, requests.Watch)
        earlier = item.request.retakes and understanding(self._host.run.path, item.request.retakes)
        as_then = earlier["scene"] if earlier else None
        self._table.set_out(as_then, unless_there=not as_then)
        tree, scene, self._heard = self._shipped("watch"), self._table.described(), None
        self._prompt = "Looking at the toys first."

        def over() -> Ending | None:
            if heard := self._heard:
                self._heard, self._prompt = None, "Doing what you showed."
                made = {"tree": tree.variables["plan"], "scene": scene}
                self._host.agenda.tell(item.id, "playing", understood=heard["moves"], **made)
            if self._table.untouched_s > MAX_UNTOUCHED_SECONDS:
                item.finished = True
            if item.finished and self._table.finish():
                self._prompt = "Working out what you did."
            return None

        with self._table.lent():
            return self._follow(item, tree, over=over)

    def _listen(self, notes: Notes) -> None:
        for kind, details in notes:
            if kind == "demonstration":
                self._heard = details
