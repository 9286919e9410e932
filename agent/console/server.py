"""The console's web server: the routes and the page, behind the guard."""

import os
import socket
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import uvicorn
from fastapi import FastAPI

from ontogeny.agent.console.address import Address
from ontogeny.agent.console.guard import Guard
from ontogeny.agent.console.launch import Options
from ontogeny.agent.console.served import Served


def serve(run: Path, listener: socket.socket, address: Address, options: Options) -> None:
    os.environ["NICEGUI_STORAGE_PATH"] = str(run / "page")
    app, served = FastAPI(openapi_url=None), Served(run, options.models)
    if find_spec("ontogeny.agent.console.page"):
        import_module("ontogeny.agent.console.page").mount(app, served)
    config = uvicorn.Config(
        Guard(app, address.token), log_level="warning", access_log=False, proxy_headers=False
    )
    uvicorn.Server(config).run([listener])
