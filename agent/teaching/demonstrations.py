"""Every demonstration of a run, however it came, and what a person may do with each.

An upload keeps its own id for good. The robot knows it by the id of its outcome, its `card`.
"""

from __future__ import annotations

import threading
import time
from dataclasses import asdict, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

import numpy as np

from ontogeny.agent.live import requests
from ontogeny.agent.live.agenda import understanding
from ontogeny.agent.live.cards import OPEN, Card
from ontogeny.agent.live.remote import Remote
from ontogeny.agent.runs import inbox
from ontogeny.agent.teaching import intake
from ontogeny.agent.teaching.particulars import as_name
from ontogeny.agent.teaching.uploads import MISUNDERSTOOD, REMARK, RENAME, WITHDRAWN, Upload
from ontogeny.hardware.documents import BadInput, dump

Summary = dict[str, Any]
Milestone = Literal["stored", "understood", "done"]
UNDERSTANDING = "understanding"
POLL_S = 0.02
_HEARD_WITHIN_S = 0.5
_PREVIEW_POSES = 240


class Missing(BadInput):
    pass


class Demonstrations:
    """Safe in threads. It reads only what is new, so it may be asked many times a second."""

    def __init__(self, remote: Remote) -> None:
        self.remote, self._run = remote, remote.run
        self._lock, self._read = threading.RLock(), 0
        self._uploads: dict[int, Upload] = {}
        self._outcomes: dict[str, inbox.Heading] = {}
        self._names: dict[int, str] = {}
        self._remarks: dict[int, str] = {}

    @staticmethod
    def of(run: Path) -> Demonstrations:
        """Return the one that this process shares."""
        return _shared(run.absolute())

    def all(self) -> list[Summary]:
        """Return how each stands, oldest first."""
        return [self._summary(id_, card) for id_, card in sorted(self._cards().items())]

    def summary(self, id_: int) -> Summary:
        return self._summary(id_, self._card(id_))

    def one(self, id_: int) -> Summary:
        """Return a summary, with a task's tree or a gesture's poses."""
        summary = self.summary(id_)
        if summary["card"]:
            summary["understood"] |= self._contents(summary["card"], summary["keepable"])
        return summary

    def unfinished(self) -> int:
        return sum(card.state in (*OPEN, UNDERSTANDING) for card in self._cards().values())

    def reached(self, id_: int, milestone: Milestone) -> bool:
        """Say whether there is no more to wait for. A robot that is not running does nothing."""
        upload = self._uploads.get(id_) if self._catch_up() >= id_ else None
        if milestone != "stored" and upload and upload.path.exists():
            intake.resume(self._run)
            return False
        return milestone != "done" or self._card(id_).state not in OPEN or not self.remote.live

    def wait(self, id_: int, milestone: Milestone) -> None:
        while not self.reached(id_, milestone):
            time.sleep(POLL_S)
        # A moment more, and the robot will have said whether it begins or why it waits.
        deadline = time.monotonic() + _HEARD_WITHIN_S
        while (
            self._card(id_).state == "stored" and self.remote.live and time.monotonic() < deadline
        ):
            time.sleep(POLL_S)

    def keep(self, id_: int, name: str | None = None, replace: bool = False) -> Summary:
        """Write it to the library, under its own name unless given another."""
        card = self._understood(id_)
        self.remote.keep(card.id, card.name if name is None else name, replace)
        return self.summary(id_)

    def rename(self, id_: int, name: str) -> Summary:
        """Any text will do until it is kept; then its file is renamed too."""
        if self._card(id_).kept:
            return self.keep(id_, name)
        inbox.post(self._run, RENAME, {"of": id_, "name": as_name(name)})
        return self.summary(id_)

    def discard(self, id_: int) -> Summary:
        if self._card(id_).state == UNDERSTANDING:
            self._uploads[id_].conclude(WITHDRAWN)
        card = self._card(id_)  # the worker may just have finished
        if card.state != "discarded":
            if card.id:
                self.remote.discard(card.id)
            else:
                inbox.post(self._run, WITHDRAWN, {"of": id_}, key=f"withdrawn:{id_}")
        return self.summary(id_)

    def again(self, id_: int) -> Summary:
        """Have the robot do it once more, and return the new demonstration."""
        card = self._understood(id_)
        intake.require_listener(self._run)
        intake.require_room(self._run)
        return self.summary(
            self.remote.send(requests.Again(of=card.id, name=card.name, source=card.source))
        )

    def settle(self, upload: Upload) -> None:
        """Do what the sender of an upload asked for once it was understood."""
        given = upload.label.particulars
        if not (given.replaces or given.keep):
            return
        card = self._card(upload.id)
        if not card.id or card.state == "discarded":
            return
        before = self._card(given.replaces) if given.replaces else None
        if given.keep and not card.kept:
            self.keep(upload.id, replace=bool(before and before.kept and before.name == card.name))
        if given.replaces:
            self.discard(given.replaces)

    def _understood(self, id_: int) -> Card:
        card = self._card(id_)
        if not card.id or card.state == "discarded":
            why = {UNDERSTANDING: "is not understood yet", "failed": "was not understood"}
            raise intake.Conflict(f"demonstration {id_} {why.get(card.state, 'was discarded')}")
        return card

    def _card(self, id_: int) -> Card:
        if card := self._cards().get(id_):
            return card
        raise Missing(f"there is no demonstration {id_} in {self._run}")

    def _cards(self) -> dict[int, Card]:
        """An upload that the robot has not been given has a card whose id is 0."""
        with self._lock:
            # Read in this order, every card's outcome is known, though not every outcome's card.
            cards = {card.id: card for card in self.remote.cards()}
            self._catch_up()
            for id_, upload in self._uploads.items():
                outcome = self._outcomes.get(upload.outcome_key)
                card = cards.pop(outcome.id, None) if outcome else None
                cards[id_] = replace(card or self._stand_in(upload, outcome), posted=upload.posted)
            public = {card.id: id_ for id_, card in cards.items()}
            for id_, card in cards.items():
                if card.of:
                    cards[id_] = card = replace(card, of=public.get(card.of))
                if id_ in self._names and not card.kept:
                    cards[id_] = replace(card, name=self._names[id_])
            return cards

    def _stand_in(self, upload: Upload, outcome: inbox.Heading | None) -> Card:
        label = upload.label
        state: Any = UNDERSTANDING
        why = ""
        if f"withdrawn:{upload.id}" in self._outcomes or (outcome and outcome.kind == WITHDRAWN):
            state = "discarded"
        elif outcome and outcome.kind == MISUNDERSTOOD:
            state, why = "failed", str(outcome.details.get("why"))
        elif not outcome and not upload.path.exists() and not upload.outcome():
            state, why = "failed", f"{label.source} was removed from the run; send it again"
        return Card(0, label.kind, label.name, label.source, upload.posted, state, why)

    def _catch_up(self) -> int:
        with self._lock:
            for heading in inbox.headings(self._run, self._read):
                self._read, details = heading.id, heading.details
                if upload := Upload.of(self._run, heading):
                    self._uploads[upload.id] = upload
                elif heading.key:
                    self._outcomes[heading.key] = replace(
                        heading, details={"why": details.get("why")}
                    )
                if heading.kind == RENAME:
                    self._names[details.get("of", 0)] = str(details.get("name"))
                elif heading.kind == REMARK:
                    self._remarks[details.get("of", 0)] = str(details.get("why"))
            return self._read

    def _summary(self, id_: int, card: Card) -> Summary:
        remark = None if card.kept else self._remarks.get(id_)
        return asdict(card) | {
            "id": id_,
            "card": card.id or None,
            "why": "; ".join(filter(None, (card.why, remark))),
            "understood": {"steps": card.understood},
        }

    def _contents(self, card: int, keepable: bool) -> dict[str, Any]:
        entry = inbox.entry(self._run, card)
        if entry.kind == requests.ShowGesture.kind:
            gesture = requests.unpacked(entry.payload)
            rows = np.column_stack([gesture.times, gesture.limbs.reshape(-1, 6)])
            some = np.linspace(0, len(rows) - 1, min(len(rows), _PREVIEW_POSES)).round().astype(int)
            return {"seconds": round(gesture.seconds, 3), "preview": rows[some].round(3).tolist()}
        if entry.kind == requests.RunTree.kind:
            return {"tree": entry.details.get("text")}
        if entry.kind == requests.ShowTask.kind:
            return {"tree": dump(entry.details.get("tree"))}
        if entry.kind == requests.Watch.kind and keepable:
            return {"tree": dump((understanding(self._run, card) or {}).get("tree"))}
        return {}


@lru_cache(maxsize=4)
def _shared(run: Path) -> Demonstrations:
    return Demonstrations(Remote(run))
