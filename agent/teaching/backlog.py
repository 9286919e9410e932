"""Working through a run's uploads, in the order of their arrival.

Every step can be done twice, so after a kill the next worker just takes the file up again.
"""

import time
import traceback
from contextlib import suppress
from pathlib import Path

from ontogeny.agent.runs import inbox
from ontogeny.agent.runs.locks import is_live
from ontogeny.agent.teaching import intake
from ontogeny.agent.teaching.demonstrations import Demonstrations
from ontogeny.agent.teaching.understanding import understand
from ontogeny.agent.teaching.uploads import FOLDER, MISUNDERSTOOD, REMARK, Upload
from ontogeny.hardware.documents import BadInput

MAX_ATTEMPTS = 3
"""A file at which this many workers have died is given up, so that it cannot block the rest."""
_POLL_S, _LIVE_EVERY_S = 0.01, 0.5
_LINGER_S = {intake.VIDEOS: 60.0, intake.OTHERS: float("inf")}
"""An idle worker stays, ready, for this long, but never longer than the robot."""
_ABANDONED_S = 3600.0


class Pile:
    def __init__(self, run: Path, lane: str) -> None:
        self._run, self._lane = run, lane
        self._read = 0
        self._uploads: list[Upload] = []

    def top(self) -> Upload | None:
        """Return the oldest upload of this lane that is not done with."""
        files = {f for f in intake.stored_files(self._run) if intake.lane_of(f) == self._lane}
        self._uploads = [upload for upload in self._uploads if upload.path.exists()]
        if files and not self._uploads:
            for heading in inbox.headings(self._run, self._read):
                self._read, upload = heading.id, Upload.of(self._run, heading)
                if upload and intake.lane_of(upload.path) == self._lane and upload.path.exists():
                    self._uploads.append(upload)
        return self._uploads[0] if self._uploads else None


def attend(run: Path, lane: str, pile: Pile) -> None:
    """Work until there has been nothing to do for a while. The caller holds the lane's lock."""
    _sweep(run)
    demonstrations = Demonstrations.of(run)
    busy = looked = time.monotonic()
    while True:
        if upload := pile.top():
            _take_up(upload, demonstrations)
            busy, looked = time.monotonic(), 0.0
            continue
        if (now := time.monotonic()) - looked > _LIVE_EVERY_S:
            if now - busy > _LINGER_S[lane] or not is_live(run):
                return
            looked = now
        time.sleep(_POLL_S)


def _take_up(upload: Upload, demonstrations: Demonstrations) -> None:
    attempts = upload.path.with_suffix(".attempts")
    if not upload.outcome():
        try:
            _count(attempts)
            understood = understand(upload)
        except BadInput as error:
            upload.conclude(
                MISUNDERSTOOD, str(error).replace(str(upload.path), upload.label.source)
            )
        except Exception as error:
            traceback.print_exc()
            fault = f"a fault of ours, {error!r}; see {FOLDER}/worker.log in the run"
            upload.conclude(MISUNDERSTOOD, f"{upload.label.source}: {fault}")
        else:
            demonstrations.remote.send(*understood, key=upload.outcome_key)
    try:
        demonstrations.settle(upload)
    except BadInput as error:
        remark = {"of": upload.id, "why": f"it was not kept: {error}"}
        inbox.post(upload.run, REMARK, remark, key=f"remark:{upload.id}")
    upload.path.unlink(missing_ok=True)
    attempts.unlink(missing_ok=True)


def _count(attempts: Path) -> None:
    with attempts.open("ab") as file:
        if file.tell() >= MAX_ATTEMPTS:
            raise BadInput(
                f"the process that was reading it died {MAX_ATTEMPTS} times; the file may be "
                "damaged, or too large for this machine's memory"
            )
        file.write(b".")


def _sweep(run: Path) -> None:
    """Remove what senders that were killed before their acknowledgement have left."""
    named = {heading.details.get("file") for heading in inbox.headings(run)}
    for file in (*intake.stored_files(run), *(run / FOLDER).glob("*.partial")):
        with suppress(FileNotFoundError):
            if file.name not in named and time.time() - file.stat().st_mtime > _ABANDONED_S:
                file.unlink()
