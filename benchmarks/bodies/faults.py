"""Inject each safety fault into `ontogeny play`, in real time, and time the arm's stop.

The command runs in a process of its own, as on a physical robot: it asks for a yes, opens a port
and two cameras, and keeps the wall clock. This process is the arm. A fault counts from when it is
injected, or contact from the first touch, to the last new goal that the servos get, and to when no
joint moves faster than 0.1 rad/s again. The worst of the repeats is printed.

python benchmarks/bodies/faults.py [--repeats 3]
"""

import argparse
import signal
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import numpy as np

from ontogeny.agent.doctor.findings import Findings
from ontogeny.agent.doctor.visits import Visit
from ontogeny.agent.runs.reader import Log
from ontogeny.agent.runtime.rehearsal import set_up_bench
from ontogeny.hardware.documents import dump, override
from ontogeny.hardware.real.devices import WallClock

SPEED, STILL, TICK_S = 0.75, 0.1, 1 / 30
"""The arm moves at the peak speed of the robot's own moves [rad/s]."""
FAULTS = {
    "stale camera": lambda bench, child, folder: (folder / "camera").touch(),
    "bus timeout": lambda bench, child, folder: setattr(bench.wire, "lost", 1.0),
    "overheating": lambda bench, child, folder: setattr(bench.motors[1], "celsius", 65),
    "contact": None,
    "stalled loop": lambda bench, child, folder: child.send_signal(signal.SIGSTOP),
    "exception": lambda bench, child, folder: (folder / "exception").touch(),
    "killed process": lambda bench, child, folder: child.kill(),
    "unplugged cable": lambda bench, child, folder: bench.wire.unplug(),
}


def start(body, bench, fault, folder):
    cameras = {
        f"cameras.{eye}": {"device": str(folder / eye), "view": ""} for eye in ("left", "right")
    }
    physical = override(body, {"bus.port": bench.wire.port, "rehearsal": None, **cameras})
    (folder / "arm.yaml").write_text(dump(physical.model_dump(mode="json")), encoding="utf-8")
    sway = {"joint": 0, "speed": SPEED}
    if fault == "contact":
        down = np.sign(np.subtract(*bench.encoders(np.array([[1] * 6, [0] * 6])))[1])
        sway = {"joint": 1, "speed": SPEED * float(down)}
    (folder / "sway.yaml").write_text(dump({"root": {"sway": sway}}), encoding="utf-8")
    plugin = Path(__file__).resolve().with_name("stand_ins.py")
    command = [Path(sys.executable).with_name("ontogeny"), "play", "sway.yaml", "--out", "run"]
    command += ["--body", "arm.yaml", "--plugin", plugin]
    with (folder / "said").open("w") as said:
        child = subprocess.Popen(
            command, cwd=folder, stdin=subprocess.PIPE, stdout=said, stderr=said
        )
    child.stdin.write(b"yes\n")
    child.stdin.flush()
    return child


def trial(body, fault, delay, folder):
    """Return the seconds to the last goal and to stillness, the sinking [m], and the reason."""
    with closing(set_up_bench(body.rehearsal, body.bus.driver)) as bench:
        bench.wire.serve()
        child, clock = start(body, bench, fault, folder), WallClock()
        began, moving, since, path, goals, heights = clock.now(), 0, None, [], [], []
        try:
            while len(path) < 60:
                bench.step()
                clock.wait_until(began + bench.now())
                if all(motor.on for motor in bench.motors):
                    bench.held = None
                moving += (folder / "moving").exists()
                due = bench.world.data.ncon > 0 if fault == "contact" else moving == delay
                if since is None and (child.poll() is not None or bench.now() > 60):
                    raise RuntimeError((folder / "said").read_text())
                if since is None and due:
                    since = bench.now()
                    if inject := FAULTS[fault]:
                        inject(bench, child, folder)
                if since is not None:
                    path.append(bench.world.joints[:-1])
                    goals.append([motor.goal for motor in bench.motors])
                    heights.append(bench.world.grasp_point()[2])
                if len(path) == 20 and fault == "stalled loop":
                    child.send_signal(signal.SIGCONT)
            child.wait(20)
        finally:
            child.kill()
        assert all(motor.on for motor in bench.motors), "the arm went limp"
    fast = np.flatnonzero(np.abs(np.diff(path, axis=0)).max(axis=1) > STILL * TICK_S)
    ticks = fast[-1] + 1 if len(fast) else 0
    told = np.flatnonzero(np.diff(goals, axis=0).any(axis=1)).max(initial=-1) + 1
    with Log(folder / "run") as log:
        crash = log.why().get("crash")
    return (
        told * TICK_S,
        ticks * TICK_S,
        heights[min(ticks, 59)] - heights[-1],
        crash["error"] if crash else "none",
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--drivers", nargs="*", default=["feetech", "dynamixel"])
    parser.add_argument("--faults", nargs="*", default=list(FAULTS))
    parser.add_argument("--body", default="desk", help="a simulated body with five arm joints")
    parser.add_argument("--model", help="its maker's model")
    arguments = parser.parse_args()
    for driver in arguments.drivers:
        visit = Visit.asked(arguments.body, driver, changes={"body.model": arguments.model})
        body = visit.record(Findings())
        for fault in arguments.faults:
            results = []
            for repeat in range(arguments.repeats):
                with tempfile.TemporaryDirectory() as folder:
                    results.append(trial(body, fault, 12 + 5 * repeat, Path(folder)))
            told, seconds, sunk, reasons = zip(*results, strict=True)
            print(
                f"{driver:9} {fault:15} last goal {max(told):.2f} s, still {max(seconds):.2f} s, "
                f"sank {1000 * max(*sunk, 0):.1f} mm; logged: {min(reasons)[:90]}",
                flush=True,
            )


if __name__ == "__main__":
    main()
