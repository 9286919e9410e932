"""The variables of one tree or subtree, and the journal of what a tick did."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass
class Journal:
    """What the last tick did, beyond changing statuses."""

    failures: list[tuple[int, str, dict[str, Any]]] = field(default_factory=list)
    """A node's index, its own reason if it has one, and the values that it read."""
    writes: list[tuple[str, Any]] = field(default_factory=list)
    busy: dict[int, float] = field(default_factory=dict)
    """Wall time [s] spent in each leaf that does real work, by index."""
    reshaped: bool = False
    closed: bool = False

    def reopen(self) -> None:
        """Forget the tick that has ended."""
        if self.closed:
            self.failures.clear()
            self.writes.clear()
            self.busy.clear()
            self.reshaped = self.closed = False


class Blackboard(Mapping[str, Any]):
    """One scope. Unlike py_trees' blackboard, nothing about it is global."""

    def __init__(self, journal: Journal, prefix: str = "") -> None:
        self._values: dict[str, Any] = {}
        self._journal = journal
        self._prefix = prefix

    def write(self, variable: str, value: Any) -> None:
        self._values[variable] = value
        self._journal.reopen()
        self._journal.writes.append((self._prefix + variable, value))

    __setitem__ = write

    def start(self, values: Mapping[str, Any]) -> None:
        """Replace every variable. The journal shows one that is dropped as null."""
        dropped = (variable for variable in self._values if variable not in values)
        self._journal.writes += [(self._prefix + variable, None) for variable in dropped]
        self._values.clear()
        for variable, value in values.items():
            self.write(variable, value)

    def __getitem__(self, variable: str) -> Any:
        return self._values[variable]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __repr__(self) -> str:
        return repr(self._values)
