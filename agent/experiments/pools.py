"""Where jobs are sent: this machine's cores, or a Dask cluster. Both are an Executor."""

import importlib
import os
import re
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from ontogeny.agent.experiments import crew
from ontogeny.hardware.documents import BadInput
from ontogeny.hardware.extras import require

MAX_JOBS = 1024
"""The most that are under way, or queued on a cluster, at once."""
CONNECT_S = 10


class ClusterGoneError(Exception):
    """The scheduler no longer answers. That is no job's fault."""


@dataclass(frozen=True)
class Pool:
    executor: Executor
    room: int
    about: str
    token: str
    gone: Callable[[], bool] = lambda: False

    def submit(self, job: bytes) -> Future[bytes]:
        if self.gone():
            raise ClusterGoneError
        return self.executor.submit(crew.relay, self.token, job)

    def result(self, future: Future[bytes]) -> bytes:
        """Return a job's answer, or raise LostError if there will be none."""
        try:
            return future.result()
        except (Exception, CancelledError) as error:
            if self.gone() or isinstance(error, CancelledError):
                raise ClusterGoneError from error
            if isinstance(error, crew.LostError):
                raise
            raise crew.LostError(f"{type(error).__name__}: {error}") from error


def cores() -> int:
    """Count the cores that this process may use, which under a batch system is not all."""
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


@contextmanager
def open_pool(jobs: int | None, cluster: str | None) -> Iterator[Pool]:
    token = uuid.uuid4().hex
    if cluster is not None:
        yield from _cluster(cluster, jobs or MAX_JOBS, token)
        return
    room = jobs or cores()
    with ThreadPoolExecutor(room) as executor:
        try:
            yield Pool(executor, room, f"{room} at a time", token)
        finally:
            crew.dismiss(token)


def _cluster(address: str, room: int, token: str) -> Iterator[Pool]:
    require("distributed", "--cluster")
    distributed: Any = importlib.import_module("distributed")

    if not re.fullmatch(r"((tcp|tls)://)?\S+:\d{1,5}", address):
        raise BadInput(f"--cluster {address}: write the scheduler's address, as tcp://HOST:8786")
    try:
        client = distributed.Client(address, timeout=CONNECT_S, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise BadInput(
            f"--cluster {address}: no Dask scheduler answers there ({error}); check the address "
            "that `dask scheduler` printed"
        ) from error
    try:
        threads = sum(client.nthreads().values())
        about = f"on {address}, " + (f"{threads} at a time" if threads else "once a worker joins")
        executor = client.get_executor(pure=False)
        yield Pool(executor, room, about, token, lambda: client.status != "running")
    finally:
        if client.status == "running":
            with suppress(Exception):  # Workers may be leaving, and their processes go with them.
                client.run(crew.dismiss, token, on_error="ignore", callback_timeout=CONNECT_S)
        client.close()
