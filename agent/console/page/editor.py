"""The Author tab: a tree's YAML, its problems as they are typed, and its diagram."""

import asyncio
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from nicegui import html, ui

from ontogeny.agent.console.page.markup import render
from ontogeny.agent.console.page.review import Review, review
from ontogeny.agent.console.page.teaching import EDITOR
from ontogeny.agent.console.served import Served
from ontogeny.agent.live import requests
from ontogeny.agent.live.confinement import TASKS
from ontogeny.agent.live.snapshot import Snapshot
from ontogeny.behaviours.engine.reader import SHIPPED
from ontogeny.behaviours.engine.registry import Registry
from ontogeny.hardware.documents import BadInput
from ontogeny.hardware.documents.files import read_bytes, shipped_folder

_TYPING_S = 0.25
_ONCE = "Run this tree once."
_SWAPPED = "Use this tree until it is discarded under Teach."
_SAVE = """(event) => download(
    new TextEncoder().encode(getElement(%d).editor.state.doc.toString()),
    event.currentTarget.dataset.file, "application/yaml")"""
"""The browser saves it by itself, so an edit can be had even when the console has closed."""


@dataclass
class Draft:
    """What was last typed. It outlives a reload of the page."""

    name: str = ""
    text: str = ""
    edited: bool = False
    work: str = ""
    """The robot's own tree that this is an edit of, if it is one. The robot may have moved on."""
    work_file: str = ""


class Editor:
    def __init__(
        self, served: Served, draft: Draft, snapshot: Callable[[], Snapshot | None]
    ) -> None:
        self._served, self._draft, self._snapshot = served, draft, snapshot
        self._opened: str | None = None
        self._checking = asyncio.Lock()
        with html.section().classes("card editor").props('aria-label="Editor"'):
            with html.div().classes("top"):
                self._title = ui.label().classes("file")
                with _button("Open", "folder_open", self._list_trees):
                    self._menu = ui.menu()
                self._save = _button("Download", "download")
            self._code = ui.codemirror(
                draft.text, language="YAML", indent="  ", theme="githubLight", line_wrapping=True
            )
            self._code.on_value_change(self._typed)
            self._save.on("click", js_handler=_SAVE % self._code.id)
            self._problems = ui.html(sanitize=False).classes("problems").props("aria-live=polite")
            with html.div().classes("bottom"):
                html.div().props("data-panel=sent aria-live=polite")
                _button("Run once", "play_arrow", partial(self._send, False)).classes("when-live")
                swap = _button("Swap in", "swap_horiz", partial(self._send, True))
                swap.classes("primary when-live")
                swap.props["title"] = "Put it in the place of the robot's tree, at a safe point"
        with html.section().classes("card diagram").props('aria-label="Diagram"'):
            with html.div().classes("top"):
                html.h2("Diagram")
                html.span("as it was before the errors").classes("about")
                ui.checkbox("Full size").props("dense")
            self._diagram = ui.html(sanitize=False).props("tabindex=0")

    async def enter_editor(self) -> None:
        """Begin with the last edit, or else with the robot's own tree."""
        if self._opened is not None:
            return
        draft, snapshot = self._draft, self._snapshot()
        if draft.edited:
            await self.open(draft.name, draft.text, draft.work, draft.work_file)
            draft.edited = True
        elif snapshot and snapshot.work_text:
            await self._open_own(snapshot)
        else:
            await self._open_file(shipped_folder(SHIPPED) / "stack.yaml")

    async def open(self, name: str, text: str, work: str = "", work_file: str = "") -> None:
        if self._opened is not None and self._draft.edited:
            ui.notify("Undo, in the editor, brings your edit back.")
        text = text.replace("\r\n", "\n")  # as the browser's editor holds it
        stem = re.sub(r"[^\w-]+", "_", Path(name).stem)[:60] or "tree"
        self._title.text = self._save.props["data-file"] = f"{stem}.yaml"
        self._draft.name, self._draft.text, self._draft.edited = stem, text, False
        self._draft.work, self._draft.work_file = work, work_file
        self._opened = self._code.value = text
        await self._check()

    async def go_to_line(self, line: int) -> None:
        self._code.reveal_line(line)

    async def _list_trees(self) -> None:
        home, snapshot = Path(self._served.remote.manifest.directory), self._snapshot()
        shipped = shipped_folder(SHIPPED)
        folders = {"Shipped": shipped, **{f"{name}/": home / name for name in ("trees", TASKS)}}
        with self._menu.clear():
            if snapshot and snapshot.work_text:
                own = partial(self._open_own, snapshot)
                ui.menu_item(f"The robot's own: {Path(snapshot.work).stem}", own)
            for title, folder in reversed(folders.items()):
                files = sorted(set(folder.glob("*.yaml")) - set(folder.glob("*.scene.yaml")))
                if files and (folder is shipped or folder.resolve() != shipped.resolve()):
                    ui.item_label(title).props("header")
                    for file in files:
                        ui.menu_item(file.stem, partial(self._open_file, file)).props("dense")

    async def _open_own(self, snapshot: Snapshot) -> None:
        await self.open(snapshot.work, snapshot.work_text, snapshot.work, snapshot.work_file)

    async def _open_file(self, file: Path) -> None:
        try:
            content = await asyncio.to_thread(read_bytes, file)
            await self.open(file.stem, content.decode("utf-8-sig", "replace"))
        except BadInput as error:
            ui.notify(str(error), type="negative")

    async def _typed(self) -> None:
        if (text := self._code.value) == self._draft.text:
            return
        self._draft.text, self._draft.edited = text, text != self._opened
        await asyncio.sleep(_TYPING_S)
        if text == self._code.value:
            await self._check()

    async def _check(self) -> tuple[str, Review]:
        async with self._checking:
            text, snapshot = self._code.value, self._snapshot()
            file = self._draft.work_file or (snapshot and snapshot.work_file)
            beside = Path(file) if file else None
            served = self._served
            found = await asyncio.to_thread(
                lambda: review(served.run, text, beside, _registry(served))
            )
            if text == self._code.value:
                self._show(text, found)
            return text, found

    def _show(self, text: str, found: Review) -> None:
        last = text.count("\n") + 1
        lines = {min(each.line, last): each.message for each in found.problems if each.line}
        mark = "doubted" if found.loads else "broken"
        self._code.decorations = [{"kind": "line", "line": line, "class": mark} for line in lines]
        self._code.line_tooltips = lines
        self._problems.content = render("problems", review=found)
        if found.loads or not self._diagram.content:
            self._diagram.content = render("diagram", review=found)
        self._diagram.classes(replace="drawing" if found.loads else "drawing stale")

    async def _send(self, swap: bool) -> None:
        text, found = await self._check()
        try:
            self._served.require_live()
            if not found.loads:
                raise BadInput("Not sent: mend the problems first. The robot keeps its own tree.")
            name, work = self._draft.name, self._draft.work
            said = [_SWAPPED if swap else _ONCE]
            tree = requests.RunTree(
                text=text, swap=swap, work=work or None, name=name, source=EDITOR, understood=said
            )
            await asyncio.to_thread(self._served.remote.send, tree)
        except BadInput as error:
            ui.notify(str(error), type="negative")


@cache
def _registry(served: Served) -> Registry:
    return Registry(served.plugins)


def _button(label: str, icon: str, click: Callable[[], object] | None = None) -> ui.element:
    with html.button().classes("button") as button:
        html.i(icon).classes("icon").props("aria-hidden=true")
        html.span(label)
    return button.on("click", click) if click else button
