"""The console's web server: the routes and the page, behind the guard and the limits."""

import asyncio
import logging
import os
import socket
import sys
import threading
import time
import webbrowser
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import uvicorn
from fastapi import FastAPI

from ontogeny.agent.console.address import Address
from ontogeny.agent.console.guard import Guard
from ontogeny.agent.console.kin import Parting
from ontogeny.agent.console.launch import Options
from ontogeny.agent.console.limits import MAX_MESSAGE_BYTES, Limits
from ontogeny.agent.console.routes import add_routes
from ontogeny.agent.console.served import Served
from ontogeny.agent.teaching import intake
from ontogeny.hardware.documents import BadInput

_THREADS = 48
_LAST_LOOK_S = 1.5
"""An open page is served for this long after its run ends, so that it can say how it ended."""


def serve(
    run: Path,
    listener: socket.socket,
    address: Address,
    options: Options,
    parting: Parting | None = None,
) -> None:
    """Serve until interrupted or, in a child process, until the parent says to part."""
    served = Served(run, options.models, options.plugins)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(_THREADS))
        _drop_process_pool()
        minding = asyncio.create_task(_mind_the_workers(served))
        yield
        minding.cancel()

    app = FastAPI(openapi_url=None, lifespan=lifespan)
    add_routes(app, served)
    guard = Guard(Limits(app), address.token)
    # NiceGUI would keep its files in the working folder. The page stores nothing, so none is made.
    os.environ["NICEGUI_STORAGE_PATH"] = str(run.absolute() / "page")
    from ontogeny.agent.console import page

    page.mount(app, served)
    config = uvicorn.Config(
        guard,
        log_level=logging.ERROR,
        access_log=False,  # it would hold the token
        proxy_headers=False,
        server_header=False,
        ws_max_size=MAX_MESSAGE_BYTES,
        ws_per_message_deflate=False,
        timeout_graceful_shutdown=1,
    )
    server = uvicorn.Server(config)
    if options.browser and _has_desktop():
        link = Address(address.port, guard.ticket()).link
        threading.Thread(target=webbrowser.open, args=(link,), daemon=True).start()
    if not parting:
        server.run([listener])
        return

    def part() -> None:
        if server.server_state.connections:
            time.sleep(_LAST_LOOK_S)
        os._exit(0)

    parting.then = part
    # Off the main thread uvicorn leaves signals alone, and Ctrl-C stays the robot's to answer.
    thread = threading.Thread(target=server.run, args=([listener],), name="server")
    thread.start()
    thread.join()


async def _mind_the_workers(served: Served) -> None:
    """Keep a worker ready for a live robot, and replace any that dies with work to do."""

    def look() -> None:
        with suppress(BadInput, OSError):  # a run that can only be read has none
            intake.resume(served.run, expecting=served.remote.live)

    while True:
        await asyncio.to_thread(look)
        await asyncio.sleep(1.0)


def _drop_process_pool() -> None:
    """NiceGUI makes one that the page never uses, and a sudden end would leak its semaphores."""
    from nicegui import run

    if run.process_pool:
        run.process_pool.shutdown()
        run.process_pool = None


def _has_desktop() -> bool:
    """With none, Python would start a text browser in the robot's terminal."""
    displays = ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")
    return sys.platform in ("win32", "darwin") or any(map(os.environ.get, displays))
