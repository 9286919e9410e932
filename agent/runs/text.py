"""The log's answers as plain text for a terminal."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

Row = dict[str, Any]
MOST_ROWS = 10
MOST_LINES = 60
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def summary(facts: Row, run: str) -> str:
    head = f"{run}: {_count(facts['ticks'], 'tick')}, {facts['robot_s']:.1f} s of robot time"
    staged = any(stage["state"] for stage in facts["stages"])
    if staged:
        head += f", {_count(facts['trials'], 'trial')}"
    elif facts["status"]:
        head += f", last status {facts['status']}"
    ending = facts["sessions"][-1]["ending"] if facts["sessions"] else None
    unclosed = "still running" if facts["live"] else "cut short by a kill or a full disk"
    lines = [f"{head}; {ending or unclosed}"]
    lines += _section(
        "Stages",
        ("stage", "state", "trials", "succeeded", "by referee", "robot s", "medians"),
        [
            (
                *(stage[key] for key in ("name", "state", "trials", "successes")),
                *(stage["referee_successes"], round(stage["robot_s"]), _pairs(stage["medians"])),
            )
            for stage in facts["stages"]
            if staged
        ],
    )
    lines += _section(
        "Commonest failures",
        ("times", "last tick", "node", "reason"),
        [
            (f["count"], f["last_tick"], _where(f), f["reason"])
            for f in facts["failures"][:MOST_ROWS]
        ],
    )
    leaves = [node for node in facts["nodes"] if node["leaf"]]
    costliest = sorted(leaves, key=lambda node: -node["busy_s"])[:3]
    lines += _section(
        "Time per leaf (--json has every node)",
        ("robot s", "computing s", "node"),
        [
            (round(node["robot_s"], 1), round(node["busy_s"], 3), _where(node))
            for place, node in enumerate(leaves)
            if place < MOST_ROWS or node in costliest
        ],
    )
    lines += _section(
        f"{_count(facts['overruns']['count'], 'tick')} overran 33 ms; the slowest",
        ("tick", "ms", "stage", "running"),
        [
            (slow["tick"], round(slow["wall_ms"]), slow["stage"], ", ".join(slow["running"][:2]))
            for slow in facts["overruns"]["slowest"]
        ],
    ) or ["", "No tick overran 33 ms."]
    lines += _section(
        "From the inbox",
        ("tick", "kind", "details"),
        [(one["tick"], one["kind"], _pairs(one["details"])) for one in facts["inbox"][-MOST_ROWS:]],
    )
    lines += _section(
        "Crashes (`log why` has the traceback)",
        ("tick", "node", "error"),
        [(crash["tick"], crash["node"], crash["error"]) for crash in facts["crashes"]],
    )
    lines += _section(
        "Set aside by a resume, and lived again (read them with --aside N)",
        ("N", "from tick", "to tick"),
        [tuple(aside.values()) for aside in facts["set_aside"][-MOST_ROWS:]],
    )
    return _joined(lines)


def moment(facts: Row, whole: bool = True) -> str:
    lines = [f"{_heading(facts)}: {facts['tree']} is at {facts['status']}", ""]
    rows = []
    for node in facts["nodes"]:
        name = "  " * node["depth"] + node["path"].rpartition("/")[2] if whole else node["path"]
        about = "" if node["since"] is None else f"since tick {node['since']}"
        if node["failed_at"] is not None:
            about = _because(node) if node["own_reason"] or not whole else ""
            if node["status"] != "failure":
                about = f"failed in this tick{': ' * bool(about)}{about}"
        rows.append((name, "-" if node["status"] == "idle" else node["status"], about))
    lines += _table(rows) or ["No node matches."]
    if not whole:
        return _joined(lines)
    lines += _section("Blackboard", (), [(k, _value(v)) for k, v in facts["blackboard"].items()])
    lines += _section("Measures", (), [(k, _value(v)) for k, v in facts["measures"].items()])
    lines += _section(
        "Joints",
        ("joint", "at", "commanded"),
        [(j, f"{at: .4f}", f"{facts['commands'][j]: .4f}") for j, at in facts["joints"].items()],
    )
    if facts["contact"]:
        lines.append(f"  contact [N]: {_value(list(facts['contact'].values()))}")
    if facts["limited"]:
        lines.append(f"  limited: {facts['limited']}")
    lines += _detections(facts)
    happened = [(one["kind"], _pairs(one["details"])) for one in facts["events"] + facts["notes"]]
    return _joined(lines + _section("In this tick", (), happened))


def change(row: Row) -> str:
    trial = "" if row["trial"] is None else f"{row['stage']} #{row['trial']}  "
    line = f"{row['tick']:>7} {row['time']:>8.2f} s  {trial}{row['status']:<8} {row['node']}"
    return _joined([f"{line}  {_because(row)}"])


def changes(rows: Sequence[Row], more: int | None) -> str:
    lines = [change(row) for row in rows] or ["No change matches."]
    if more is not None:
        lines.append(f"More follow: add --from {more}, or --limit 0 for all.")
    return "\n".join(lines)


def why(answer: Row) -> str:
    said = ["The run was stopped, by a person or a signal."] * answer["stopped"]
    said += ["No tree or trial failed. This is the last failure within one."] * answer["recovered"]
    return "\n".join([*said, _failure(answer)])


def _failure(answer: Row) -> str:
    if answer["tick"] is None:
        killed = "Its process was killed, or lost power, before a tick was on record."
        return killed if answer["failed"] else "Nothing failed in this run."
    verdict, head = answer["verdict"], _heading(answer)
    if verdict and not verdict["success"] and verdict["reason"]:
        lines = [f"{head}: the trial failed: {verdict['reason']}"]
    elif answer["crash"]:
        error = answer["crash"]["error"]
        lines = [f"{head}: {'the tree crashed' if answer['crash']['traceback'] else error}"]
    elif answer["status"] == "failure":
        lines = [f"{head}: the tree failed"]
    elif answer["failed"]:
        lines = [f"{head}: part of the tree failed, and the whole was at {answer['status']}"]
    else:
        earlier = answer["earlier_failure"]
        hint = "" if earlier is None else f"; this tree's last failure was at tick {earlier}"
        lines = [f"{head}: nothing failed, and the tree was at {answer['status']}{hint}"]
    if verdict and verdict["measures"]:
        lines.append(f"  the robot measured: {_pairs(verdict['measures'])}")
    if verdict and verdict["referee"]:
        lines.append(f"  the referee scored: {_pairs(verdict['referee'])}")
    for failure in answer["failures"][:MOST_ROWS]:
        lines += ["", *_shortened(list(_causes(failure, 0)))]
    if (hidden := len(answer["failures"]) - MOST_ROWS) > 0:
        lines += ["", f"... and {hidden} more failures, which --json lists"]
    running = [(one["node"], f"since tick {one['since']}") for one in answer["running"]]
    lines += _section("Still running", (), running[:MOST_ROWS])
    if answer["crash"]:
        lines += ["", *answer["crash"]["traceback"].splitlines()]
    if answer["failed"]:
        lines += _detections(answer)
    if answer.get("files"):
        lines += ["", "Saved:", *(f"  {file}" for file in answer["files"])]
    elif answer["frames"]:
        ticks = ", ".join(map(str, answer["frames"]))
        lines += ["", f"Camera frames were kept at ticks {ticks}; --frames FOLDER saves them."]
    return _joined(lines)


def diff(result: Row, a: str, b: str) -> str:
    if result["identical"]:
        return f"identical: {_count(result['ticks'][0], 'tick')}"
    trial = f" ({result['stage']}, trial {result['trial']})" if result["trial"] else ""
    rows = [(one["what"], *_apart(one["a"], one["b"])) for one in result["differences"]]
    lines = [f"The runs part at tick {result['first_tick']}{trial}.", ""]
    return _joined(lines + _shortened(_table([("what", a, b), *rows])))


def replay(result: Row) -> str:
    start = result["from_tick"]
    if result["matches"]:
        lines = [
            f"The replay matches: ticks {start} to {start + result['ticks'] - 1} are identical."
        ]
    else:
        lines = [diff(result, "recorded", "replayed")]
        changed = [(name, *pair) for name, pair in result["changed_versions"].items()]
        if edited := result["edited_plugins"]:
            lines += ["", _joined([f"Edited since the run: {', '.join(edited)}"])]
        if changed:
            lines.append(_joined(_section("Changed since the run", ("", "then", "now"), changed)))
    return "\n".join(lines + [f"Video: {result['video']}"] * bool(result["video"]))


def _apart(a: Any, b: Any) -> tuple[str, str]:
    """Show two values, with all their digits if they would otherwise look alike."""
    if isinstance(a, float) and isinstance(b, float) and f"{a:.7g}" != f"{b:.7g}":
        return f"{a:.7g}", f"{b:.7g}"
    if _value(a) == _value(b):
        return json.dumps(a), json.dumps(b)
    return _value(a), _value(b)


def _causes(failure: Row, depth: int) -> Iterator[str]:
    name = failure["node"].rpartition("/")[2] if depth else failure["node"]
    because = _because(failure)
    yield f"{'  ' * depth}{name} failed at tick {failure['tick']}{': ' * bool(because)}{because}"
    if failure["earlier_causes_omitted"]:
        yield f"{'  ' * depth}  (`log show --status failure` lists any earlier attempts)"
    for cause in failure["causes"]:
        yield from _causes(cause, depth + 1)


def _detections(facts: Row) -> list[str]:
    seen = facts["detections"]
    if facts["detections_tick"] is None:
        return []
    entries = seen.items() if isinstance(seen, dict) else [("", one) for one in seen]
    title = f"Last detections (tick {facts['detections_tick']}; each eye's px from its middle)"
    return _section(title, (), [(k, _value(v)) for k, v in entries] or [("nothing", "")])


def _heading(facts: Row) -> str:
    trial = "" if facts["trial"] is None else f", {facts['stage']}, trial {facts['trial']}"
    return f"Tick {facts['tick']} ({facts['time']:.2f} s){trial}"


def _because(row: Row) -> str:
    read = f"[read {_pairs(row['read'])}]" if row["read"] else ""
    return f"{row['reason'] or ''} {read}".strip()


def _where(row: Row) -> str:
    return f"{row['tree']}: {row['node']}"


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _pairs(values: Row) -> str:
    return ", ".join(f"{key}={_value(value)}" for key, value in values.items())


def _value(value: Any) -> str:
    if isinstance(value, float):
        text = f"{value:.4g}"
    elif isinstance(value, list):
        text = f"[{', '.join(map(_value, value))}]"
    elif isinstance(value, dict):
        text = f"{{{_pairs(value)}}}"
    else:
        text = value if isinstance(value, str) else json.dumps(value)
    return text if len(text) <= 160 else f"{text[:157]}..."


def _section(title: str, names: Sequence[str], rows: Sequence[Sequence[Any]]) -> list[str]:
    table = _table([names, *rows] if names else rows)
    return ["", title, *(f"  {line}" for line in table)] if rows else []


def _table(rows: Sequence[Sequence[Any]]) -> list[str]:
    cells = [["-" if cell is None else str(cell) for cell in row] for row in rows]
    widths = [min(80, max(map(len, column))) for column in zip(*cells, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)) for row in cells]


def _shortened(lines: list[str]) -> list[str]:
    if len(lines) <= MOST_LINES:
        return lines
    return [*lines[:MOST_LINES], f"... and {len(lines) - MOST_LINES} more lines, in --json"]


def _joined(lines: Iterable[str]) -> str:
    """Names and reasons are users' text, so none of it may steer the terminal."""
    return "\n".join(_CONTROL.sub(lambda m: repr(m[0])[1:-1], line).rstrip() for line in lines)
