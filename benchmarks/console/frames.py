"""With the page open at real time, how many ticks are on time, and how many frames are drawn?

    python benchmarks/console/frames.py [SECONDS]

Headless Chromium draws in software. A frame counts when the 3D picture is redrawn with new poses.
A tick is late if it ends after the next one was due. Cores are CPU time over wall time.
"""

import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import psutil
from browsing import DESKTOP, LAPTOP, PATIENCE_S, chromium, ontogeny

from ontogeny.agent.live.remote import Remote

FETCHING = "root: {repeat: {child: {force_success: {child: {subtree: {file: grasp}}}}}}"
GRADUATE = "play", "fetching.yaml", "--brain", "graduate", "--scene", "toys_and_mat"
NEWBORN = "run", "--no-films"
CASES = (
    ("grasping, no page", GRADUATE, None),
    ("grasping, 1366x768", GRADUATE, LAPTOP),
    ("grasping, 1920x1080", GRADUATE, DESKTOP),
    ("newborn, 1366x768", NEWBORN, LAPTOP),
)
SETTLING_S = 3


def fresh(remote):
    first, deadline = remote.snapshot(), time.monotonic() + PATIENCE_S
    while not (snapshot := remote.snapshot()) or snapshot == first:
        assert time.monotonic() < deadline, "the robot does not answer"
        time.sleep(0.01)
    return snapshot


def cpu_s(robot):
    """Return the CPU time of the robot, of the console's processes, and of the browser's."""
    own = psutil.Process(robot.pid)
    console = own.children(recursive=True)
    browser = [each for each in psutil.Process().children(True) if "chrom" in each.name()]
    return [sum(sum(each.cpu_times()[:2]) for each in group) for group in ([own], console, browser)]


def measure(folder, command, size, seconds):
    (folder / "fetching.yaml").write_text(FETCHING, "utf-8")
    with ExitStack() as stack:
        robot = stack.enter_context(ontogeny(folder, *command, "--out", "run", "--console"))
        remote, page = Remote(folder / "run"), None
        stack.callback(remote.close)
        if size:
            page = stack.enter_context(chromium()).new_page(viewport=size)
            page.set_default_timeout(1000 * PATIENCE_S)
            page.goto(robot.link)
            page.wait_for_selector("#world canvas[data-frames]")
        remote.set_pace("real")
        time.sleep(SETTLING_S)

        def read():
            frames = int(page.locator("#world canvas").get_attribute("data-frames")) if page else 0
            now = fresh(remote)
            return time.monotonic(), now.paced_ticks, now.late_ticks, frames, *cpu_s(robot)

        before = read()
        time.sleep(seconds)
        return [after - was for after, was in zip(read(), before, strict=True)]


def main(seconds=25):
    print("| case | ticks on time | frames a second | cores: robot, console, browser |")
    print("|---|---|---|---|")
    for name, command, size in CASES:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            wall, ticks, late, frames, *cpu = measure(Path(folder), command, size, seconds)
        on_time = f"{100 * (1 - late / ticks):.1f}% of {ticks}"
        cores = ", ".join(f"{each / wall:.2f}" for each in cpu)
        print(f"| {name} | {on_time} | {frames / wall:.1f} | {cores} |", flush=True)


if __name__ == "__main__":
    main(*map(float, sys.argv[1:]))
