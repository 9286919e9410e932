"""Each demonstration as a person should see it, from the inbox and log of a run, live or not."""

import json
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from ontogeny.agent.live.requests import KINDS, Demonstration
from ontogeny.agent.runs import inbox
from ontogeny.agent.runs.database import explained
from ontogeny.agent.runs.folder import is_live
from ontogeny.agent.runs.reader import Log

EVENT = "demonstration"
"""Logged at each change of a card: `id`, `state`, and perhaps `why`, `understood` and `tree`."""
Stand = Literal["stored", "waiting", "watching", "playing", "done", "failed", "discarded"]
OPEN: tuple[Stand, ...] = ("stored", "waiting", "watching", "playing")
_SHOWN = tuple(kind for kind, request in KINDS.items() if issubclass(request, Demonstration))
_ASLEEP = "the robot is not running; it will take this up when it is woken"


@dataclass(frozen=True)
class Card:
    id: int
    kind: str
    """gesture, task, mirror, watch, tree, set_out or again."""
    name: str
    source: str
    posted: float
    """[Unix time]"""
    state: Stand = "stored"
    why: str = ""
    """Why it waits, or why it failed."""
    understood: list[str] = field(default_factory=list)
    tick: int | None = None
    """When the robot last began it."""
    kept: str | None = None
    """Its file in the library, once it is kept."""
    keepable: bool = False
    """Whether there is a gesture or a task to keep, or to do `Again`."""
    of: int | None = None
    """What an `again` repeats."""


class Cards:
    """Reads only what is new at each call, so it may be asked many times a second."""

    def __init__(self, run: Path) -> None:
        self._run = run
        self._posted: dict[int, Card] = {}
        self._verdicts: dict[int, dict[str, Any]] = {}
        self._told: dict[int, dict[str, Any]] = {}
        self._entry = self._event = self._session = 0

    def read(self) -> list[Card]:
        """Return every card, oldest first."""
        self._read_inbox()
        self._read_log()
        asleep = {} if is_live(self._run) else {"state": "stored", "why": _ASLEEP}
        cards = [
            replace(card, **self._told.get(id_, {}) | self._verdicts.get(id_, {}))
            for id_, card in self._posted.items()
        ]
        return [replace(card, **asleep) if card.state in OPEN else card for card in cards]  # type: ignore[arg-type]

    def _read_inbox(self) -> None:
        path = self._run / inbox.INBOX
        with closing(inbox.SCHEMA.read(path)) as database, explained(path):
            query = "SELECT id, posted, kind, details FROM entries WHERE id > ? ORDER BY id"
            for id_, posted, kind, text in database.execute(query, (self._entry,)).fetchall():
                self._entry, details = id_, json.loads(text)
                of = details.get("of") if isinstance(details.get("of"), int) else None
                if kind in _SHOWN:
                    name, source = (str(details.get(key, "")) for key in ("name", "source"))
                    lines = details.get("understood")
                    self._posted[id_] = Card(
                        *(id_, kind, name, source, posted),
                        understood=list(map(str, lines)) if isinstance(lines, list) else [],
                        keepable=kind in ("gesture", "task"),
                        of=of,
                    )
                elif kind == "keep" and of:
                    for verdict in self._verdicts.values():
                        if verdict["kept"] == details.get("file"):  # it has been retaken
                            verdict["kept"] = None
                    self._verdicts[of] = {"name": details.get("name"), "kept": details.get("file")}
                elif kind == "discard" and of:
                    gone = {"state": "discarded", "why": "", "kept": None, "keepable": False}
                    self._verdicts[of] = self._verdicts.get(of, {}) | gone

    def _read_log(self) -> None:
        with Log(self._run) as log:
            session = log.fetch("SELECT coalesce(max(id), 0) AS id FROM sessions")[0]["id"]
            if session != self._session:  # a resume may have set events aside
                self._session, self._event, self._told = session, 0, {}
            query = "SELECT * FROM events WHERE id > ? AND kind = ? AND aside = 0 ORDER BY id"
            for event in log.fetch(query, self._event, EVENT):
                self._event, details = event["id"], json.loads(event["details"])
                told = self._told.setdefault(details["id"], {})
                told |= {"state": details["state"], "why": details.get("why", "")}
                if "understood" in details:
                    told["understood"] = details["understood"]
                if "tree" in details:
                    told["keepable"] = True
                if details["state"] in ("watching", "playing"):
                    told["tick"] = event["tick"]
