"""Starting the console's server, here or in a process of its own. Importing this is cheap."""

import multiprocessing
import os
import secrets
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ontogeny.agent.console.address import LOOPBACK, Address, published
from ontogeny.agent.console.kin import Parting, follow_parent
from ontogeny.hardware.documents import BadInput

_PARTING_S = 4.0


@dataclass(frozen=True)
class Options:
    port: int = 0
    """0 takes any that is free."""
    browser: bool = True
    models: Path | None = None
    plugins: tuple[Path, ...] = ()
    """Those named on the command line, whose leaves the page's editor should know."""


@contextmanager
def listening(run: Path, port: int) -> Iterator[tuple[socket.socket, Address]]:
    """Take the port now: callers wait in its backlog while the server is still importing."""
    try:
        listener = socket.create_server((LOOPBACK, port), backlog=512)
    except OSError as error:
        cause = os.strerror(error.errno or 0).lower()
        raise BadInput(f"--port {port}: {cause}; choose another, or leave it out") from None
    address = Address(listener.getsockname()[1], secrets.token_hex(24))
    with listener, published(address, run):
        yield listener, address


@contextmanager
def serving(run: Path, options: Options, announce: Callable[[str], None]) -> Iterator[Address]:
    """Serve a run's console for as long as the `with` lasts, or this process lives."""
    context = multiprocessing.get_context("spawn")
    farewell, bell = context.Pipe(duplex=False)
    with listening(run, options.port) as (listener, address), farewell, bell:
        arguments = (run.absolute(), listener, address, options, farewell)
        server = context.Process(target=_serve, args=arguments, name="console")
        server.start()
        listener.close()
        try:
            announce(f"Console: {address.link}")
            yield address
        finally:
            bell.close()
            server.join(_PARTING_S)
            server.kill()
            server.join()


def _serve(
    run: Path, listener: socket.socket, address: Address, options: Options, farewell: Any
) -> None:
    follow_parent()
    parting = Parting(farewell)
    from ontogeny.agent.console.server import serve

    serve(run, listener, address, options, parting)
