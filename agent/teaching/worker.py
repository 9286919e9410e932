"""The process that understands one lane of a run's uploads. There is one at a time."""

import sys
from pathlib import Path

from filelock import FileLock, Timeout

from ontogeny.agent.runtime.courtesy import give_way
from ontogeny.agent.teaching import intake


def work(run: Path, lane: str) -> None:
    if lane == intake.VIDEOS:
        give_way()
    while True:
        try:
            with FileLock(intake.lock_of(run, lane), timeout=0.3):
                # Imported under the lock, so that senders start no second worker meanwhile.
                from ontogeny.agent.teaching.backlog import Pile, attend

                attend(run, lane, pile := Pile(run, lane))
        except Timeout:
            return
        if not pile.top():  # or else a sender saw the lock just before it was given up
            return


if __name__ == "__main__":
    work(Path(sys.argv[1]), sys.argv[2])
