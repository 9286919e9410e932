"""What a person decides about a demonstration: keep, rename, retake, discard, edit or repeat."""

import asyncio
import json
from collections.abc import Callable

from nicegui import ui

from ontogeny.agent.console.page.editor import Editor
from ontogeny.agent.console.page.teaching import Teaching
from ontogeny.agent.console.served import Served
from ontogeny.agent.teaching.demonstrations import Summary
from ontogeny.hardware.documents import BadInput

_POLL_S = 0.25


class Verdicts:
    def __init__(self, served: Served, editor: Editor, teaching: Teaching) -> None:
        self._demonstrations, self._editor, self._teaching = served.demonstrations, editor, teaching
        self._retaken: Summary | None = None
        self._dialog = ui.dialog().props("transition-duration=0")

    async def keep(self, id_: int) -> None:
        def keep(name: str, replace: bool = False) -> None:
            self._demonstrations.keep(id_, name, replace)

        name, refusal = (await self._summary(id_))["name"], ""
        if not name or (refusal := await _refusal(keep, name)):
            await self._ask_name("Keep it as", "Keep", name, keep, refusal, replaceable=True)

    async def rename(self, id_: int) -> None:
        name = (await self._summary(id_))["name"]
        await self._ask_name("Rename it", "Rename", name, lambda new: self._rename(id_, new))

    async def discard(self, id_: int) -> None:
        if kept := (await self._summary(id_))["kept"]:
            with self._dialog.clear(), ui.card().classes("asking"):
                ui.label("Discard it, and delete its file?").classes("question")
                ui.label(kept).classes("soft")
                with ui.row():
                    _button("Cancel", self._dialog.close).props("flat autofocus")
                    _button("Delete", lambda: self._dialog.submit(True)).props("color=negative")
            if not await self._dialog:
                return
        await asyncio.to_thread(self._demonstrations.discard, id_)

    def again(self, id_: int) -> None:
        self._demonstrations.again(id_)

    async def edit(self, id_: int) -> None:
        one = await asyncio.to_thread(self._demonstrations.one, id_)
        await self._editor.open(one["name"] or "task", one["understood"].get("tree", ""))
        ui.run_javascript("ontogeny.openTab('author')")

    async def retake(self, id_: int) -> None:
        old = await self._summary(id_)
        if old["kind"] == "watch":
            new = await asyncio.to_thread(self._teaching.begin_showing, old["name"], old["card"])
            await self._supersede(old, new)
        else:
            self._retaken = old
            ui.run_javascript(f"ontogeny.webcam.start({json.dumps(old['name'])})")

    async def recorded(self, id_: int) -> None:
        old, self._retaken = self._retaken, None
        if old and old["name"] == (await self._summary(id_))["name"]:
            await self._supersede(old, id_)

    async def _supersede(self, old: Summary, id_: int) -> None:
        """The old take goes once the new one is understood. A kept one waits to be replaced."""
        while not (new := await self._summary(id_))["keepable"]:
            if new["state"] in ("failed", "discarded") or self._dialog.is_deleted:
                return
            await asyncio.sleep(_POLL_S)
        if not (await self._summary(old["id"]))["kept"]:
            await asyncio.to_thread(self._demonstrations.discard, old["id"])

    def _rename(self, id_: int, name: str) -> None:
        self._demonstrations.rename(id_, name)

    async def _summary(self, id_: int) -> Summary:
        return await asyncio.to_thread(self._demonstrations.summary, id_)

    async def _ask_name(
        self,
        question: str,
        verb: str,
        name: str,
        use: Callable[..., None],
        refusal: str = "",
        replaceable: bool = False,
    ) -> None:
        def refuse(why: str) -> None:
            problem.text = why
            replace.visible = replaceable and " is taken" in why

        async def answer(*more: bool) -> None:
            refuse(why := await _refusal(use, field.value.strip(), *more))
            if not why:
                self._dialog.close()

        with self._dialog.clear(), ui.card().classes("asking"):
            ui.label(question).classes("question")
            field = ui.input("Name", value=name, on_change=lambda: refuse(""))
            field.props("outlined autofocus maxlength=200").on("keydown.enter", lambda: answer())
            problem = ui.label().classes("refusal").props("role=alert")
            with ui.row():
                _button("Cancel", self._dialog.close).props("flat")
                replace = _button("Replace it", lambda: answer(True)).props("color=negative")
                _button(verb, lambda: answer())
        refuse(refusal)
        self._dialog.open()


async def _refusal(use: Callable[..., None], *arguments: object) -> str:
    try:
        await asyncio.to_thread(use, *arguments)
    except BadInput as error:
        return str(error)
    return ""


def _button(label: str, click: Callable[[], object]) -> ui.button:
    return ui.button(label, on_click=click).props("no-caps unelevated")
