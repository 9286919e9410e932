"""Every feature through each of its interfaces. In a command, `{n}` is the case's amount."""

from dataclasses import dataclass

COMMAND, PYTHON, HTTP, CONSOLE = "command", "Python", "HTTP", "console"
GRADUATE = "--brain graduate --json"


@dataclass(frozen=True)
class Case:
    feature: str
    interface: str
    work: str
    """A command line, or the name of a call; two, if they differ with the size."""
    amount: int = 0
    """At the small size. With none, the feature has no input to grow, and is timed once."""
    unit: str = ""
    beside: str = ""
    peer: str = ""
    """The call that times it. With none, it is real time: the robot's, or the recording's."""
    needs: tuple[str, ...] = ()
    """The features whose output it reads, or `recordings`."""
    within_s: float | None = None
    """The target, at the small size."""

    def at(self, size: int) -> str:
        work = self.work.split(" | ")[0 if size == 1 else -1]
        return work.replace("{n}", str(self.amount * size))


def _tree(feature, interface, work, beside, peer, **more):
    return Case(feature, interface, work, 100, "nodes", beside, peer, **more)


def _log(feature, interface, work, **more):
    scan = "scanning JSON Lines", "calls.scan_lines"
    return Case(feature, interface, work, 10_000, "ticks", *scan, ("play", "log export"), **more)


def _childhood(feature, interface, work, **more):
    return Case(feature, interface, work, 1, "tenth of a childhood", needs=("run",), **more)


def _recorded(feature, work, seconds, interface=COMMAND, beside="real time", peer="", needs=()):
    return Case(feature, interface, work, seconds, "s", beside, peer, ("recordings", *needs))


COLD = "Python, py_trees and PyYAML, parsing only", "calls.parse_only_from_cold"
WARM = "PyYAML, parsing only", "calls.parse_only"
START = {"beside": "Python and Typer, starting", "peer": "calls.start_only"}
STOCK = "py_trees with its text log"

CASES = [
    Case("--help", COMMAND, "--help", within_s=0.3, **START),
    Case("init", COMMAND, "init project{try}", **START),
    Case("nodes", COMMAND, "nodes", **START),
    Case("doctor", COMMAND, "doctor --body baltazar", **START),
    Case("check, default curriculum", COMMAND, "check default", within_s=0.6, **START),
    _tree("check", COMMAND, "check tree.yaml", *COLD, within_s=0.6),
    _tree("check", PYTHON, "calls.check", *WARM),
    _tree("load", PYTHON, "calls.load", *WARM),
    _tree("convert", COMMAND, "convert tree.yaml --out tree{try}.xml", *COLD),
    _tree("draw", COMMAND, "draw tree.yaml --format svg", "py_trees to dot", "calls.draw_py_trees"),
    _tree("300 logged ticks", PYTHON, "calls.tick", STOCK, "calls.tick_py_trees"),
    Case(
        "play",
        COMMAND,
        "play busy.yaml --ticks {n} --out played{try}",
        *(10_000, "ticks", STOCK, "calls.play_py_trees"),
    ),
    Case(
        "log export",
        COMMAND,
        "log export played0 --out ticks.jsonl",
        10_000,
        "ticks",
        needs=("play",),
    ),
    _log("log summary", COMMAND, "log summary played0", within_s=0.6),
    _log("log summary", PYTHON, "calls.summary"),
    _log("log show", COMMAND, "log show played0 --tick 5000"),
    _log("log why", COMMAND, "log why played0"),
    _log("log why", PYTHON, "calls.why"),
    _log("log rows", PYTHON, "calls.rows"),
    _log("log diff", COMMAND, "log diff played0 played0"),
    Case(
        "replay",
        COMMAND,
        "replay played0",
        10_000,
        "ticks",
        STOCK,
        "calls.play_py_trees",
        ("play",),
    ),
    Case(
        "run",
        COMMAND,
        "run --seed 3000 --until foveation --out raised{try} --json"
        " | run --seed 3000 --out raised{try} --json",
        *(1, "tenth of a childhood", "real time"),
    ),
    _childhood("status", COMMAND, "status raised0", **START),
    _childhood("brain", COMMAND, "brain raised0", **START),
    _childhood("report", COMMAND, "report raised0 --no-films", **START),
    _childhood("log arrays", PYTHON, "calls.arrays"),
    Case(
        "evaluate", COMMAND, f"evaluate grasp --trials {{n}} {GRADUATE}", 3, "trials", "real time"
    ),
    _recorded("read BVH", "calls.read_motion", 10, PYTHON, "bvhio", "calls.read_motion_bvhio"),
    _recorded("imitate BVH", f"imitate motion.bvh {GRADUATE}", 10),
    _recorded("imitate video", f"imitate person.mp4 --models models {GRADUATE}", 3),
    _recorded("save a gesture", f"imitate motion.bvh --save g --replace {GRADUATE}", 10),
    _recorded("recognise", f"recognise motion.bvh {GRADUATE}", 10, needs=("save a gesture",)),
    _recorded("watch", "watch table.mp4 --json", 5),
    _recorded(
        "acknowledge BVH",
        "served.upload",
        10,
        HTTP,
        "http.server, storing only",
        "served.upload_bare",
    ),
    Case("stream keypoints", HTTP, "served.stream", 1, "s", "real time"),
    _childhood("open the page", CONSOLE, "served.open_page"),
    _log("scrub", CONSOLE, "served.scrub"),
    _tree("mark a mistake", CONSOLE, "served.edit", *WARM, needs=("play",)),
    Case(
        "sweep",
        COMMAND,
        "sweep sweep.yaml --out swept{try}",
        20,
        "tiny runs",
        "one `run`, times as many",
        "calls.run_in_a_loop",
    ),
]
