"""How many ticks are late at real time, with a watcher taking 30 snapshots a second?

    python benchmarks/live/pace.py [--seconds 100] [--stage STAGE]

A childhood is watched from birth, or from a stage; with `--seconds 0`, to its graduation. Then the
graduate is watched doing gestures and a task, and idling.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from ontogeny.agent.live.remote import Remote
from ontogeny.agent.live.requests import RunTree
from ontogeny.behaviours.library import Library

ONTOGENY = [sys.executable, "-c", "from ontogeny.agent.cli.main import main; main()"]


def watch(run, command, seconds, stage=None, begin=lambda remote: None):
    line = [*ONTOGENY, *command, "--awake", "--out", str(run)]
    with subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as robot:
        try:
            while not (run / "link").exists() and robot.poll() is None:
                time.sleep(0.01)
            remote = Remote(run)
            while not (now := remote.snapshot()) or (stage and now.work != stage):
                time.sleep(0.02)
            remote.set_pace("real")
            begin(remote)
            began, first, seen = time.monotonic(), now, set()
            while time.monotonic() < began + seconds if seconds else now.activity != "idle":
                now = remote.snapshot() or now
                seen.add(now.tick)
                time.sleep(1 / 30)
            wall, asked = time.monotonic() - began, time.monotonic()
            remote.stop()
            while remote.live:
                time.sleep(0.005)
            stopped = time.monotonic() - asked
        finally:
            robot.kill()
    on_time = 1 - now.late_ticks / now.paced_ticks
    print(
        f"{command[0]:5} {now.paced_ticks} ticks, {on_time:.2%} on time, "
        f"{now.lost_s:.1f} s lost in {wall:.0f} s; {len(seen) / wall:.0f} new snapshots a second; "
        f"stopped in {1000 * stopped:.0f} ms ({first.work} to {now.work})"
    )


def teach(remote):
    remote.show_gesture(Library().load("wave"))
    remote.send(RunTree(text="root: {subtree: {file: task}}"))
    remote.show_gesture(Library().load("wave"))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=100)
    parser.add_argument("--stage")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        watch(Path(folder, "run"), ["run", "--no-films"], options.seconds, options.stage)
        graduate = ["play", "idle", "--brain", "graduate"]
        watch(Path(folder, "play"), graduate, min(options.seconds or 50, 50), begin=teach)


if __name__ == "__main__":
    main()
