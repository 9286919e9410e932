"""The Teach tab: showing a task by dragging, and what becomes of each demonstration."""

from functools import lru_cache

from ontogeny.agent.console.page.markup import render
from ontogeny.agent.console.served import Served
from ontogeny.agent.live import requests
from ontogeny.agent.live.cards import OPEN
from ontogeny.agent.live.snapshot import Snapshot
from ontogeny.agent.teaching.demonstrations import Summary

MOUSE = "the mouse"
EDITOR = "the editor"
MOST_LISTED = 30
_POSES = 7


class Teaching:
    def __init__(self, served: Served) -> None:
        self._remote, self._demonstrations = served.remote, served.demonstrations
        self._listed = MOST_LISTED
        self._poses = lru_cache(maxsize=256)(self._read_poses)

    def panels(self, snapshot: Snapshot | None, live: bool) -> dict[str, str]:
        everything = self._demonstrations.all()[::-1]
        lessons = [
            one
            for one in everything
            if one["state"] != "discarded"
            and (one["kind"] not in ("mirror", "set_out") or one["state"] in ("waiting", "failed"))
        ]
        showing = next((one for one in lessons if _is_being_shown(one)), None)
        return {
            "dragging": render("dragging", showing=showing, snapshot=snapshot, live=live),
            "demonstrations": render(
                "demonstrations",
                lessons=lessons[: self._listed],
                more=len(lessons[self._listed :]),
                live=live,
                poses=self._poses,
            ),
            "sent": render("sent", sent=next((x for x in lessons if x["source"] == EDITOR), None)),
        }

    def list_more(self) -> None:
        self._listed += MOST_LISTED

    def begin_showing(self, name: str = "", retakes: int | None = None) -> int:
        return self._remote.send(requests.Watch(name=name, source=MOUSE, retakes=retakes))

    def finish_showing(self, card: int) -> None:
        self._remote.send(requests.Finish(of=card))

    def set_out(self, scene: str = "") -> None:
        self._remote.send(requests.SetOut(scene=scene or None, source=MOUSE))

    def _read_poses(self, id_: int) -> list[list[float]]:
        """Return a few of a gesture's poses, from its first to its last."""
        rows = self._demonstrations.one(id_)["understood"].get("preview", [])
        return rows and [rows[step * (len(rows) - 1) // (_POSES - 1)] for step in range(_POSES)]


def _is_being_shown(one: Summary) -> bool:
    return one["kind"] == "watch" and one["state"] in OPEN and not one["keepable"]
