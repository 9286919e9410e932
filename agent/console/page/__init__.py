"""The console's web page."""

from pathlib import Path

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles
from nicegui import ui

from ontogeny.agent.console.page.editor import Draft
from ontogeny.agent.console.page.visit import Visit
from ontogeny.agent.console.served import Served

_STATIC = Path(__file__).with_name("static")
_ICON = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32">'
    '<rect width="32" height="32" rx="9" fill="#16203a"/><g fill="#5eead4">'
    '<circle cx="11" cy="15" r="3.5"/><circle cx="21" cy="15" r="3.5"/></g></svg>'
)


def mount(app: FastAPI, served: Served) -> None:
    app.mount("/page/static", StaticFiles(directory=_STATIC))
    draft = Draft()

    @ui.page("/", title=f"{served.run.name} · Ontogeny")
    def _page() -> None:
        Visit(served, draft)

    ui.run_with(
        app,
        favicon=_ICON,
        language="en-US",
        tailwind=False,
        binding_refresh_interval=None,
        reconnect_timeout=30,
        message_history_length=200,
        gzip_middleware_factory=None,
        show_welcome_message=False,
    )
