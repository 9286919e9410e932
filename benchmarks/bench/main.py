"""Time every feature through each interface, at a usual size and at ten times that.

    make bench [ARGS="--only log"]

Each figure is wall time, as the median of three tries where one takes under 1.5 s, with the peak
memory of its process. Peers are timed in the same run. Linux and macOS only.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

import meter
from cases import CASES, COMMAND

SIZES = (1, 10)
MOST_GROWTH = 13
"""Ten times the input, and room for noise."""
MOST_MB = 1000
HEADER = "| feature | through | usual input | usual | ten times | beside | it takes | we are |"


def chosen(words, recordings):
    wanted = [case for case in CASES if any(w in f"{case.feature} {case.interface}" for w in words)]
    needed = {need for case in wanted for need in case.needs}
    return [
        case
        for case in CASES
        if (case in wanted or (case.feature in needed and case.interface == COMMAND))
        and (recordings or "recordings" not in case.needs)
    ]


def ours(case, size, folder):
    measure = meter.command if case.interface == COMMAND else meter.call
    return measure(case.at(size), folder)


def theirs(case, size, cost, folder, known):
    """Return the seconds that the peer takes, or the robot or recording in real time."""
    if case.peer:
        if (case.peer, size) not in known:
            known[case.peer, size] = meter.call(case.peer, folder).seconds
        return known[case.peer, size]
    if case.unit == "s":
        return case.amount * size
    return sum(each["robot_s"] for each in cost.answer.get("trials", [cost.answer]))


def clock(seconds):
    return f"{seconds * 1e3:.0f} ms" if seconds < 0.995 else f"{seconds:.1f} s"


def row(case, costs, others):
    cells = [f"{clock(cost.seconds)}, {cost.megabytes:.0f} MB" for cost in costs]
    ratios = [other / cost.seconds for cost, other in zip(costs, others, strict=False)]
    return " | ".join(
        [
            f"| `{case.feature}`" if case.interface == COMMAND else f"| {case.feature}",
            case.interface,
            f"{case.amount:,} {case.unit}" if case.amount else "",
            *[*cells, ""][:2],
            case.beside,
            "; ".join(map(clock, others)),
            "; ".join(f"{ratio:.2g}x" if ratio < 10 else f"{ratio:.0f}x" for ratio in ratios)
            + " |",
        ]
    )


def misses(case, costs):
    name = f"{case.feature} ({case.interface})"
    if case.within_s and costs[0].seconds > case.within_s:
        yield f"{name} takes over {case.within_s} s"
    if max(cost.megabytes for cost in costs) > MOST_MB:
        yield f"{name} takes over {MOST_MB} MB"
    for what in ("seconds", "megabytes"):
        if (growth := getattr(costs[-1], what) / getattr(costs[0], what)) > MOST_GROWTH:
            yield f"the {what} of {name} grow {growth:.0f} times"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--only", nargs="+", default=[""], help="words of features or interfaces")
    beside = Path(__file__).resolve().parents[3] / "shared" / "data"
    parser.add_argument("--data", type=Path, default=beside, help="the real recordings")
    parser.add_argument("--cpu", action="store_true", help="CPU time, for a busy machine")
    options = parser.parse_args()
    os.environ["BENCH_CPU"] = "1" * options.cpu
    if not options.data.is_dir():
        print(f"Leaving out what needs the recordings, which are not in {options.data}.")
    os.environ["BENCH_DATA"] = str(options.data.resolve())
    cases, missed, known = chosen(options.only, options.data.is_dir()), [], {}
    with tempfile.TemporaryDirectory() as scratch:
        folders = {size: Path(scratch, str(size)) for size in SIZES}
        for folder in folders.values():
            folder.mkdir()
            meter.call("samples.made", folder)
            if any("recordings" in case.needs for case in cases):
                meter.call("samples.recorded", folder)
        print(HEADER, "|---" * (HEADER.count("|") - 1) + "|", sep="\n")
        for case in cases:
            costs, others = [], []
            for size in SIZES if case.amount else SIZES[:1]:
                costs.append(ours(case, size, folders[size]))
                if case.beside:
                    others.append(theirs(case, size, costs[-1], folders[size], known))
            print(row(case, costs, others), flush=True)
            missed += misses(case, costs)
    print("", *(f"MISSED: {miss}" for miss in missed), sep="\n")
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main())
