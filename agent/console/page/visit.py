"""One browser's stay: its elements, the frames sent to it, and what the person there does."""

import asyncio
import json
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property
from inspect import iscoroutinefunction
from typing import Any, TypeVar

from nicegui import background_tasks, ui
from nicegui.events import GenericEventArguments
from pydantic import validate_call

from ontogeny.agent.console.page.editor import Draft, Editor
from ontogeny.agent.console.page.markup import render
from ontogeny.agent.console.page.teaching import Teaching
from ontogeny.agent.console.page.verdicts import Verdicts
from ontogeny.agent.console.page.viewer import Frame, Viewer
from ontogeny.agent.console.served import Served
from ontogeny.agent.live.table import toy_sets
from ontogeny.hardware.documents import BadInput

FRAME_S = 1 / 20
_HIDDEN_S = 5.0
"""A hidden tab draws nothing, and gets a frame this often, which keeps a paused robot paused."""
_HEAD = (
    '<link rel="stylesheet" href="page/static/console.css">'
    '<script type="module" src="page/static/main.js"></script>'
)
Result = TypeVar("Result")


class Visit:
    """A frame is made only when the last has been drawn, so a slow browser just gets fewer."""

    def __init__(self, served: Served, draft: Draft) -> None:
        self._served, self._client = served, ui.context.client
        self._thread = ThreadPoolExecutor(1, "viewer")
        self._drawn = asyncio.Event()
        self._feeding: asyncio.Task[None] | None = None
        ui.add_head_html(_HEAD)
        ui.colors(primary="#2563c9", positive="#14805a", negative="#b42331")
        with ui.element().classes("console"):
            shell = render("shell", run=served.run, scenes=toy_sets())
            ui.html(shell, sanitize=False).classes("shell")
            self._editor = Editor(served, draft, lambda: self._viewer.snapshot)
        self._teaching = Teaching(served)
        self._verdicts = Verdicts(served, self._editor, self._teaching)
        ui.on("drawn", self._on_drawn)
        ui.on("act", self._on_act)
        self._client.on_delete(self._leave)

    @cached_property
    def _viewer(self) -> Viewer:
        return Viewer(self._served, self._teaching)

    @cached_property
    def _actions(self) -> dict[str, Callable[..., Any]]:
        """All that the page's buttons can ask for, by name."""
        remote, viewer, verdicts = self._served.remote, self._viewer, self._verdicts
        playhead, teaching = viewer.playhead, self._teaching
        actions: list[Callable[..., Any]] = [
            *(remote.pause, remote.resume, remote.step, remote.set_pace),
            *(remote.pick, remote.move, remote.drop),
            *(viewer.open_tab, viewer.cover_eyes, viewer.unfold, viewer.toggle_breakpoint),
            *(playhead.go_to, playhead.to_present, playhead.to_failure),
            *(playhead.choose_failures, playhead.replay),
            *(teaching.begin_showing, teaching.finish_showing, teaching.set_out),
            *(teaching.list_more, verdicts.keep, verdicts.rename, verdicts.discard),
            *(verdicts.again, verdicts.edit, verdicts.retake, verdicts.recorded),
            *(self._editor.enter_editor, self._editor.go_to_line, self.complain),
        ]
        return {action.__name__: validate_call(action) for action in actions}

    async def complain(self, words: str) -> None:
        ui.notify(words, type="negative", multi_line=True, close_button="Close", timeout=12000)

    async def _on_act(self, event: GenericEventArguments) -> None:
        name, *arguments = event.args["words"]
        try:
            action = self._actions[name]
            if iscoroutinefunction(action):
                await action(*arguments)
            else:
                await self._on_thread(lambda: action(*arguments))
            if name != "move":
                self._viewer.hurry()
        except BadInput as error:
            await self.complain(str(error))

    def _on_drawn(self) -> None:
        self._drawn.set()
        self._feeding = self._feeding or background_tasks.create(self._feed(), name="frames")

    async def _feed(self) -> None:
        due = time.monotonic()
        try:
            while True:
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._drawn.wait(), _HIDDEN_S)
                due = max(due + FRAME_S, time.monotonic())
                await asyncio.sleep(due - time.monotonic())
                if self._client.has_socket_connection:
                    self._show(await self._on_thread(self._viewer.frame))
        except Exception as error:
            trouble = f"The page has stopped following the run ({error!r}); reload it."
            self._show({"panels": {"trouble": render("trouble", trouble=trouble)}})
            raise

    def _show(self, frame: Frame) -> None:
        if frame:
            self._drawn.clear()
            self._client.run_javascript(f"ontogeny.show({json.dumps(frame)})")

    async def _on_thread(self, work: Callable[[], Result]) -> Result:
        """The event loop also serves the stop button, so nothing may hold it up."""
        return await asyncio.get_running_loop().run_in_executor(self._thread, work)

    def _leave(self) -> None:
        if self._feeding:
            self._feeding.cancel()
        if "_viewer" in vars(self):
            self._thread.submit(self._viewer.close)
        self._thread.shutdown(wait=False)
