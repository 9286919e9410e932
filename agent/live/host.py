"""The host: lives a run's ticks, and lets the outside in between them.

Whoever has work for the robot loops on `tick` until the work ends or `calls_away`, and then lets
the host `serve`. Each of those steps depends only on what the log records, so a replay matches.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any

import numpy as np
from py_trees.common import Status

from ontogeny.agent.live import requests
from ontogeny.agent.live.agenda import Agenda
from ontogeny.agent.live.confinement import Confined
from ontogeny.agent.live.outside import ARM, AWAKE, People, Recorded
from ontogeny.agent.live.snapshot import HELD_STILL_S
from ontogeny.agent.live.visits import Visits
from ontogeny.agent.live.work import SafePoint, Work, load_sent
from ontogeny.agent.runs.replay import Rerun
from ontogeny.behaviours.engine.loader import load_tree
from ontogeny.hardware.clock import TICK_S
from ontogeny.hardware.documents import BadInput, suggest
from ontogeny.skills.people.pose import ArmPose, unit

if TYPE_CHECKING:
    from ontogeny.agent.live.agenda import Item
    from ontogeny.agent.runs.folder import Run
    from ontogeny.agent.runs.inbox import Entry
    from ontogeny.agent.runtime.agent import Agent
    from ontogeny.behaviours.engine.registry import Registry
    from ontogeny.behaviours.engine.tree import Tree

STAYING = "The robot stays awake for demonstrations, until it is stopped (Ctrl-C)."
IDLE = "idle"
"""The stage under which the log has the time between demonstrations."""


class Host:
    def __init__(
        self,
        run: Run,
        agent: Agent,
        registry: Registry,
        works: Iterable[Work],
        mail: Collection[str] = (),
    ) -> None:
        """Inbox entries of the kinds in `mail` are kept for the caller, in `self.mail`."""
        self.run, self.agent, self.registry = run, agent, registry
        self.outside = Recorded(run) if isinstance(run, Rerun) else People(run, agent, self._about)
        self.agenda = Agenda(run, agent.being.mind.taught if agent.being else {})
        self.mail: list[Entry] = []
        self.is_saved = True
        """Set this at a checkpoint: what follows must not depend on anything that it lacks."""
        self.unheard = 0
        """Ticks since a streamed pose last came."""
        self._mail_kinds, self._visits = mail, Visits(self)
        self.work = Work("idle", IDLE, IDLE if agent.being else "live/nothing")
        """What is under way, or between trials, what comes next."""
        self.works = {work.name: work for work in (*works, self.work)}
        self._swap: Item | None = None
        self._confined: Confined | None = None
        self._safe: SafePoint | None = None

    def welcome(self, awake: bool, real_time: bool, announce: Callable[[str], None]) -> None:
        """Set how a person at the command line wants the robot to keep company."""
        assert isinstance(self.outside, People)
        self.outside.awake, self.outside.pacer.pace = awake, "real" if real_time else "full"
        self.agenda.announce = self.outside.pacer.announce = announce

    def take_up(self, name: str, load: Callable[[], Tree] | None = None) -> Tree:
        """Return a fresh tree for some work: its own, or the newest that was swapped in."""
        work = self.work = self.works[name]
        self._safe = self._swap = self._confined = None
        while swaps := self.agenda.swaps.get(name):
            try:
                tree, self._confined = self.load(swaps[-1])
            except BadInput as error:
                self.agenda.tell(swaps[-1].id, "failed", f"{error}; the tree before it is back")
            else:
                self._swap = swaps[-1]
                return tree
        if load:
            return load()
        return load_tree(work.source, self.agent.context, self.registry, work.inputs)

    def load(self, item: Item) -> tuple[Tree, Confined]:
        """Load a tree that was sent, with the inputs of the work that it is an edit of."""
        assert isinstance(item.request, requests.RunTree)
        if item.work not in self.works:
            raise BadInput(f"the robot has no work '{item.work}'; {suggest(item.work, self.works)}")
        work = self.works[item.work]
        inputs = work.inputs if item.request.swap or item.request.work else {}
        confined = Confined(self.run.manifest, item.request.text, work.file, item.id)
        return load_sent(confined, inputs, self.agent.context, self.registry), confined

    def tick(self, tree: Tree) -> Status:
        """Live one tick of the work. A swapped tree that crashes is dropped, and `calls_away`."""
        try:
            return self.live(tree, self._confined)
        except Exception as crash:
            if not self._swap:
                raise
            self.agenda.tell(self._swap.id, "failed", f"{crash}; the tree before it is back")
            return Status.RUNNING

    def calls_away(self, tree: Tree) -> bool:
        """Say whether the work must now be left, and if so halt its tree."""
        swap = self._swap
        withdrawn = swap is not None and swap not in self.agenda.swaps[self.work.name]
        summoned = self.work.activity == "idle" and bool(self.mail)
        if not (self.agenda.next or withdrawn or summoned):
            self._safe = None
            return False
        self._safe = self._safe or SafePoint()
        if not self._safe.reached(tree):
            return False
        self.agent.halt(tree)
        return True

    def live(self, tree: Tree, confined: Confined | None = None) -> Status:
        """Live one tick of any tree: feed it what is streamed, keep time, and read the inbox."""
        pacer, current, self.is_saved = self.outside.pacer, self.agenda.current, False
        self._feed(mirroring=bool(current and current.mirrors))
        if pacer:
            pacer.before(tree)
        with confined.entered() if confined else nullcontext():
            status = self.agent.tick(tree)
        try:
            if pacer:
                idle = not current and self.work.activity == "idle"
                pacer.after(tree, in_company=idle or self._visits.in_company)
            self.poll()
        except BaseException:
            self.agent.halt(tree)
            raise
        return status

    def poll(self, review: bool = False) -> None:
        """Take what has come. Ask for a `review` whenever stages may have been unlocked."""
        entries = self.run.take_inbox()
        for entry in entries:
            if entry.kind in self._mail_kinds:
                self.mail.append(entry)
            elif entry.kind in requests.KINDS:
                self._receive(entry)
        if entries or (review and self.agenda.items):
            self.agenda.review(self._visits.locks())

    def serve(self) -> bool:
        """Do the demonstration whose turn it is, if there is one. Save the run after it."""
        if not (item := self.agenda.next):
            return False
        self._take_stock()
        self._visits.receive(item)
        return True

    def lingers(self, over: bool) -> bool:
        """Say whether to `idle` now, given whether the robot's work is over."""
        return self.outside.lingers(over)

    def idle(self) -> None:
        """Look about until there is something else to do."""
        log = self.run.log
        log.event(AWAKE)
        self._take_stock()
        log.begin_trial(IDLE)
        try:
            tree = self.take_up(IDLE)
            self._visits.settle(toys=True)
            while True:
                self.tick(tree)
                if self.calls_away(tree):
                    break
        finally:
            log.end_trial(None, {})

    def settle(self) -> None:
        """Put down any toy and rest, as a robot must before it is saved outside a curriculum."""
        self.run.log.event(AWAKE)
        self.run.log.begin_trial(IDLE)
        self._visits.settle(toys=False)
        self.run.log.end_trial(None, {})

    def _take_stock(self) -> None:
        if self.is_saved and self.agent.being:
            self.agent.being.carry_on()

    def _receive(self, entry: Entry) -> None:
        if self.agent.being:
            self.agent.being.halt()  # checking takes a moment, in which a physical arm holds
        shown = issubclass(requests.KINDS[entry.kind], requests.Demonstration)
        work = self.outside.work_of(entry.id, self.work.name)
        try:
            request = requests.parse(entry.kind, entry.details)
            if isinstance(request, requests.Demonstration):
                item = self.agenda.item(entry.id, request)
                item.work = getattr(item.request, "work", None) or work
                self._visits.vet(item, entry)
                self.agenda.admit(item, self._visits.locks())
            else:
                self.agenda.obey(request)
        except BadInput as error:
            if shown:
                self.agenda.tell(entry.id, "failed", str(error), work=work)
            else:
                self.run.log.event("refused", id=entry.id, why=str(error))

    def _feed(self, mirroring: bool) -> None:
        being, context = self.agent.being, self.agent.context
        self.unheard += 1
        for kind, details in self.outside.streams(mirroring):
            context.notes.append((kind, details))
            if kind != ARM:
                self._visits.drag(details, at_school=self.work.activity == "school")
            elif being:
                limbs, self.unheard = details["limbs"], 0
                being.mind.shown_arm = limbs and ArmPose(context.now, *unit(np.array(limbs)))
        if mirroring and being and self.unheard * TICK_S > HELD_STILL_S:
            being.mind.shown_arm = None
        self._visits.step()

    def _about(self) -> dict[str, Any]:
        current, work = self.agenda.current, self.work
        edits = [getattr(swap.request, "text", "") for swap in self.agenda.swaps.get(work.name, ())]
        return {
            "activity": "demonstration" if current else work.activity,
            "stage": "demonstration" if current else work.name,
            "trial": self.run.log.trial,
            "demonstration": current.id if current else None,
            "prompt": self._visits.prompt,
            "draggable": self._visits.draggable(at_school=work.activity == "school"),
            "work": work.name,
            "work_file": str(work.file.absolute()),
            "work_text": edits[-1] if edits else work.text,
        }
