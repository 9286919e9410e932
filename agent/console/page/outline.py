"""A tree's nodes as the rows of an outline."""

from collections.abc import Collection, Sequence
from typing import Any

MOST_UNFOLDED = 150
"""In a larger tree, a branch that is neither running nor failed is folded until it is opened."""
Row = dict[str, Any]


def rows(nodes: Sequence[Row], tick: int, opened: Collection[str]) -> list[Row]:
    """Give each node that is shown `folded` (how many it hides), `leaf` and `current`."""
    shown: list[Row] = []
    folding: Row | None = None
    for node, following in zip(nodes, [*nodes[1:], None], strict=True):
        if folding and node["depth"] > folding["depth"]:
            folding["folded"] += 1
            continue
        leaf = not following or following["depth"] <= node["depth"]
        shown.append({**node, "folded": 0, "leaf": leaf})
        quiet = node["status"] in ("idle", "success") and node["path"] not in opened
        folding = shown[-1] if quiet and node["depth"] and len(nodes) > MOST_UNFOLDED else None
    leaves = [row for row in shown if row["leaf"]]
    telling = (
        *(row for row in leaves if row.get("failed_at") == tick),
        *(row for row in leaves if row["status"] == "running"),
        *(row for row in leaves if row["reason"]),
    )
    current = telling[0] if telling else None
    return [row | {"current": row is current} for row in shown]
