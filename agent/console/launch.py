"""Starting the console's server in a process of its own. Importing this is cheap."""

import multiprocessing
import os
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ontogeny.agent.console.address import LOOPBACK, Address, token_of
from ontogeny.hardware.documents import BadInput

_PARTING_S = 3.0


@dataclass(frozen=True)
class Options:
    port: int = 0
    """0 takes any that is free."""
    browser: bool = True
    models: Path | None = None


def listen(run: Path, port: int) -> tuple[socket.socket, Address]:
    """Take the port now: callers wait in its backlog while the server is still importing."""
    try:
        listener = socket.create_server((LOOPBACK, port), backlog=512)
    except OSError as error:
        cause = os.strerror(error.errno or 0).lower()
        raise BadInput(f"--port {port}: {cause}; choose another, or leave it out") from None
    return listener, Address(listener.getsockname()[1], token_of(run))


@contextmanager
def serving(run: Path, options: Options, announce: Callable[[str], None]) -> Iterator[Address]:
    """Serve a run's console for as long as the `with` lasts, or this process lives."""
    listener, address = listen(run, options.port)
    with listener:
        server = multiprocessing.get_context("spawn").Process(
            target=_serve, args=(run.absolute(), listener, address, options), name="console"
        )
        server.start()
    announce(f"Console: {address.link}")
    try:
        yield address
    finally:
        server.terminate()
        server.join(_PARTING_S)
        server.kill()


def _serve(run: Path, listener: socket.socket, address: Address, options: Options) -> None:
    from ontogeny.agent.console.kin import follow_parent

    follow_parent()
    from ontogeny.agent.console.server import serve

    serve(run, listener, address, options)
