"""The demonstrations that wait for a robot. The log holds all of this, so a resume loses none."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ontogeny.agent.live import requests
from ontogeny.agent.live.cards import EVENT, OPEN, Stand
from ontogeny.agent.runs import state
from ontogeny.agent.runs.inbox import Entry
from ontogeny.agent.runs.reader import Log
from ontogeny.hardware.documents import BadInput

if TYPE_CHECKING:
    from ontogeny.agent.runs.folder import Run
    from ontogeny.skills.people.gesture import Gesture

IN_LINE = "it waits for its turn"
_MOST_WHY = 2000


@dataclass
class Item:
    id: int
    request: requests.Demonstration
    """For an `Again`, what it repeats."""
    original: int
    """The entry that holds its payload."""
    needs: list[str] = field(default_factory=list)
    """The stages that must be unlocked."""
    work: str = ""
    """The work whose tree it is an edit of."""
    why: str = ""
    finished: bool = False
    """Whether the person has said that their showing is over."""

    @property
    def mirrors(self) -> bool:
        return isinstance(self.request, requests.Mirror)

    @property
    def watches(self) -> bool:
        return isinstance(self.request, requests.Watch)


class Agenda:
    def __init__(self, run: Run, taught: dict[str, Gesture]) -> None:
        """Kept gestures are put in `taught`, by name."""
        self.items: dict[int, Item] = {}
        """Those that wait, and the one under way."""
        self.swaps: dict[str, list[Item]] = {}
        """For each work, the trees that were swapped in and have not broken, the newest last."""
        self.next: Item | None = None
        """The one whose turn it is, besides any that is under way."""
        self.current: Item | None = None
        self.announce: Callable[[str], None] = lambda _: None
        self._run, self._taught = run, taught
        self._names: dict[int, str] = {}
        self._titles: dict[int, str] = {}
        """People know an upload by another id than its card's, so it is announced by name."""
        if run.restored is not None:
            self._remember()

    def item(self, id_: int, request: requests.Demonstration) -> Item:
        """Return what a request asks for, or raise BadInput."""
        original = id_
        if request.name:
            self._titles[id_] = repr(request.name)
        while isinstance(request, requests.Again):
            if request.of >= original:
                raise BadInput(f"there is no earlier demonstration {request.of}")
            original, request = request.of, self._repeatable(request.of)
        return Item(id_, request, original)

    def admit(self, item: Item, locked: Mapping[str, str]) -> None:
        self.items[item.id], item.why = item, _why(item, locked)
        self.tell(item.id, "waiting", item.why, needs=item.needs, work=item.work)

    def review(self, locked: Mapping[str, str]) -> None:
        """Say anew why each waits, and choose the next. Mirroring gives way to all else."""
        waiting = [item for item in self.items.values() if item is not self.current]
        for item in waiting:
            if (why := _why(item, locked)) != item.why:
                item.why = why
                self.tell(item.id, "waiting", why)
        ready = (item for item in waiting if item.why == IN_LINE)
        self.next = min(ready, key=lambda item: (item.mirrors, item.id), default=None)

    def tell(self, id_: int, stand: Stand, why: str = "", **more: Any) -> None:
        """Put a change of a card on record."""
        why = why[:_MOST_WHY]
        self._run.log.event(EVENT, id=id_, state=stand, why=why, **more)
        if why != IN_LINE:
            title = self._titles.get(id_, id_)
            self.announce(f"demonstration {title}: {stand}" + (why and f": {why}"))
        self._settle(id_, stand, swapped=bool(more.get("swapped")))

    def obey(self, request: requests.Request) -> None:
        """Carry out a `Finish`, `Keep` or `Discard`."""
        if isinstance(request, requests.Keep | requests.Discard):
            self._name(request)
        item = self.items.get(getattr(request, "of", 0))
        if item and isinstance(request, requests.Finish):
            item.finished = True
            if item.mirrors and item is not self.current:
                self.tell(item.id, "done")
        elif isinstance(request, requests.Discard) and (item or self._swap(request.of)):
            self.tell(request.of, "discarded")

    def gesture(self, id_: int) -> Gesture:
        return requests.unpacked(self._entry(id_).payload)

    def _settle(self, id_: int, stand: Stand, swapped: bool) -> None:
        if stand in OPEN:
            return
        item = self.items.pop(id_, None)
        if swapped and item:
            self.swaps.setdefault(item.work, []).append(item)
        elif swap := self._swap(id_):
            self.swaps[swap.work].remove(swap)

    def _swap(self, id_: int) -> Item | None:
        return next((one for some in self.swaps.values() for one in some if one.id == id_), None)

    def _name(self, request: requests.Keep | requests.Discard) -> None:
        self._taught.pop(self._names.pop(request.of, ""), None)
        if isinstance(request, requests.Keep) and self._entry(request.of).kind == "gesture":
            self._taught[request.name] = self.gesture(request.of)
            self._names = {id_: name for id_, name in self._names.items() if name != request.name}
            self._names[request.of] = request.name

    def _repeatable(self, id_: int) -> requests.Demonstration:
        entry = self._entry(id_)
        if entry.kind == "watch" and (told := understanding(self._run.path, id_)):
            toys = told["scene"]["toys"] if told["scene"] else {}
            anywhere = {n: {k: v for k, v in toy.items() if k != "at"} for n, toy in toys.items()}
            return requests.ShowTask(tree=told["tree"], scene={"toys": anywhere} if toys else None)
        if entry.kind not in ("gesture", "task", "tree", "set_out", "again"):
            raise BadInput(f"demonstration {id_} holds nothing to do again")
        request = requests.parse(entry.kind, entry.details)
        assert isinstance(request, requests.Demonstration)
        return request

    def _entry(self, id_: int) -> Entry:
        with Log(self._run.path) as log:
            found = log.fetch(_ABOUT, "inbox", id_)
        if not found:
            raise BadInput(f"there is no demonstration {id_}")
        about, blob = json.loads(found[0]["details"]), found[0]["payload"]
        payload = state.decode(blob, log.path) if blob else None
        return Entry(id_, about["kind"], about["details"], payload)

    def _remember(self) -> None:
        """Go through the log as far as the checkpoint, to stand as the last process then did."""
        with Log(self._run.path) as log:
            events = log.events()
        asked: dict[int, requests.Request] = {}
        for kind, about in ((event["kind"], event["details"]) for event in events):
            try:
                if kind == "inbox" and about["kind"] in requests.KINDS:
                    request = asked[about["id"]] = requests.parse(about["kind"], about["details"])
                    if isinstance(request, requests.Keep | requests.Discard):
                        self._name(request)
                    elif isinstance(request, requests.Finish) and request.of in self.items:
                        self.items[request.of].finished = True
                elif kind == EVENT:
                    self._recall(about, asked.get(about["id"]))
            except BadInput:
                continue  # it was refused then too

    def _recall(self, told: dict[str, Any], request: requests.Request | None) -> None:
        if "needs" in told and isinstance(request, requests.Demonstration):
            item = self.items[told["id"]] = self.item(told["id"], request)
            item.needs, item.work = told["needs"], told["work"]
        if told["id"] in self.items and told["state"] == "waiting":
            self.items[told["id"]].why = told["why"]
        self._settle(told["id"], told["state"], swapped=bool(told.get("swapped")))


_ABOUT = (
    "SELECT details, payload FROM events WHERE kind = ? AND aside = 0 "
    "AND json_extract(details, '$.id') = ? ORDER BY id"
)


def understanding(run: Path, id_: int) -> dict[str, Any] | None:
    """Return the `tree` and `scene` that the robot made of a task that it watched."""
    with Log(run) as log:
        told = [json.loads(row["details"]) for row in log.fetch(_ABOUT, EVENT, id_)]
    return next((each for each in reversed(told) if "tree" in each), None)


def _why(item: Item, locked: Mapping[str, str]) -> str:
    return next((locked[stage] for stage in item.needs if stage in locked), IN_LINE)
