"""The processes that do the jobs. `relay` is what a local thread and a Dask worker both call.

Each job goes to a child process that serves one sweep, and one job at a time. So a crash takes
only that job with it, the plugins of two sweeps never meet, and a Dask worker's threads run side
by side. multiprocessing cannot do this: a Dask worker is a daemon, and may have no children.
"""

import os
import pickle
import queue
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections import defaultdict
from contextlib import suppress

ATTEMPTS = 3
ABANDONED_S = 60
_ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL")} | {
    "VECLIB_MAXIMUM_THREADS": "1",
    "OPENCV_FOR_THREADS_NUM": "1",
}
_lock = threading.Lock()
_hired: dict[str, list["_Hand"]] = defaultdict(list)
_dismissed: set[str] = set()


class LostError(Exception):
    """A job's process died at every attempt."""


class _Hand:
    def __init__(self) -> None:
        self.busy, self.last_used = False, time.monotonic()
        self.scratch = tempfile.mkdtemp(prefix="ontogeny-worker-")
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, self.scratch],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ONE_THREAD,
            start_new_session=True,  # Ctrl-C is for the sweep to hear.
        )

    def ask(self, job: bytes) -> bytes:
        assert self.process.stdin and self.process.stdout
        pickle.dump(job, self.process.stdin)
        self.process.stdin.flush()
        return pickle.load(self.process.stdout)

    def end(self) -> int:
        """Hang up, which makes the process clear away its scratch folder and leave."""
        for pipe in filter(None, [self.process.stdin, None if self.busy else self.process.stdout]):
            with suppress(OSError):
                pipe.close()
        try:
            return self.process.wait(3)
        except subprocess.TimeoutExpired:
            self.process.kill()
            return self.process.wait()
        finally:
            shutil.rmtree(self.scratch, ignore_errors=True)


def relay(sweep: str, job: bytes) -> bytes:
    """Have a pickled job done by one of a sweep's processes, and return its pickled result."""
    for _ in range(ATTEMPTS):
        hand = _hire(sweep)
        try:
            answer = hand.ask(job)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            with _lock, suppress(ValueError):
                _hired[sweep].remove(hand)
            hand.busy = False
            status = hand.end()
        else:
            hand.last_used, hand.busy = time.monotonic(), False
            return answer
    raise LostError(f"its process died {ATTEMPTS} times, the last with status {status}")


def dismiss(sweep: str) -> None:
    """End a sweep's processes, busy or not, and start no more."""
    with _lock:
        _dismissed.add(sweep)
        hands = _hired.pop(sweep, [])
    for hand in hands:
        hand.end()


def _hire(sweep: str) -> _Hand:
    with _lock:
        if sweep in _dismissed:
            raise LostError("the sweep has stopped")
        hand = next((hand for hand in _hired[sweep] if not hand.busy), None)
        if hand is None:
            # A sweep that was killed never dismissed its own.
            long_ago = time.monotonic() - ABANDONED_S
            for others in _hired.values():
                for idle in [h for h in others if not h.busy and h.last_used < long_ago]:
                    others.remove(idle)
                    idle.end()
            _hired[sweep].append(hand := _Hand())
        hand.busy = True
        return hand


def _serve(scratch: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    questions, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # What a plugin prints must not reach the pipe.
    tempfile.tempdir = scratch
    jobs = queue.SimpleQueue[bytes]()

    def listen() -> None:
        try:
            while True:
                jobs.put(pickle.load(questions))
        finally:  # The parent has hung up, or died.
            shutil.rmtree(scratch, ignore_errors=True)
            os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    from ontogeny.agent.experiments.work import perform

    while True:
        result = pickle.dumps(perform(pickle.loads(jobs.get())))
        sys.stdout.flush()
        pickle.dump(result, answers)
        answers.flush()


if __name__ == "__main__":
    _serve(sys.argv[1])
