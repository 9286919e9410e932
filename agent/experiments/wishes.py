"""A condition's entries, sorted by what they are for, with a line to blame for each mistake."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ontogeny.agent.curriculum.loading import OWN_KEYS
from ontogeny.agent.experiments.conditions import GROUPS, RUN_KEYS, Entry, as_document
from ontogeny.agent.experiments.format import NO_CODE, RunKeys, SweepFile
from ontogeny.agent.experiments.protocols import named_file
from ontogeny.agent.runtime.settings import Settings
from ontogeny.hardware.documents import BadInput, Place, Problem, located, override, suggest
from ontogeny.hardware.documents.validation import validate


class Wishes:
    def __init__(self, entries: Sequence[Entry], place: Place) -> None:
        self.entries, self._place = entries, place
        own = as_document([e for e in entries if not e.is_setting and e.value is not None])
        for entry in entries:
            if entry.key in RUN_KEYS and entry.key not in GROUPS:
                own.put(entry.key, entry.value, entry.place)
        self.keys = validate(own, RunKeys.model_validate, RunKeys, place)
        self._groups = as_document([e for e in entries if e.key.partition(".")[0] in GROUPS])
        self.changes: dict[str, Any] = {}
        """The pairs of `--set`."""
        problems = []
        for entry in (entry for entry in entries if entry.is_setting):
            self.changes.pop(entry.key, None)
            try:
                self.changes[entry.key] = _checked(entry)
            except BadInput as error:
                problems += error.problems
        if problems:
            raise BadInput(problems)

    def place(self, *keys: str) -> Place:
        """Return the last entry that is one of some keys, or lies under one."""
        under = [e for e in self.entries if any(f"{e.key}.".startswith(f"{k}.") for k in keys)]
        return ([e for e in under if e.key in keys] or under)[-1].place if under else self._place

    @contextmanager
    def blaming(self, *keys: str) -> Iterator[None]:
        """Give a line of the sweep to each problem that has no line of its own."""

        def placed(problem: Problem) -> Problem:
            if problem.line:
                return problem
            if (problem.file or "").startswith("--set "):
                return self.place(str(problem.file).split(" ", 1)[1]).problem(problem.message)
            hint = re.match(r"--(until)|cannot (freeze)", problem.message)
            where = self.place(hint[1] or hint[2]) if hint else self.place(*keys)
            return where.problem(str(problem).removeprefix("--"))

        try:
            yield
        except BadInput as error:
            raise BadInput(map(placed, error.problems)) from None

    def protocols(self) -> Iterator[tuple[str, str, located.Mapping, Place]]:
        """Yield the label, name, parameters and place of each evaluation and protocol."""
        for group in GROUPS:
            members = self._groups.get(group) or located.Mapping()
            for name, value in members.items():
                place, parameters = members.places[name], located.Mapping()
                if isinstance(value, located.Mapping):
                    parameters = value
                elif value is not None:
                    parameters.put("trials", value, place)
                if group == "evaluate":
                    parameters.put("skill", name, place)
                    yield f"evaluate-{name}", group, parameters, place
                else:
                    yield name, name, parameters, place


def beside(name: str, place: Place) -> Path | None:
    """Look beside the file that names a path, then above it, then in the working directory."""
    folder, path = Path(place.file or ".").parent, Path(name.replace("\\", "/")).expanduser()
    return next(filter(Path.exists, [folder / path, folder / ".." / path, path]), None)


def _checked(entry: Entry) -> Any:
    """Return the value of a setting or a curriculum's key, with any file named from anywhere."""
    key, value, place, _ = entry
    known = [*Settings.model_fields, *OWN_KEYS, *RUN_KEYS]
    if (first := key.partition(".")[0]) not in known:
        if first == "plugins":
            raise BadInput(place.problem(NO_CODE))
        if first in SweepFile.model_fields:
            raise BadInput(place.problem(f"'{first}' is for the whole sweep; write it at the top"))
        raise BadInput(place.problem(f"unknown key '{first}'; {suggest(first, known)}"))
    if first not in OWN_KEYS:
        override(Settings(), {key: value}, place)
    kind = re.fullmatch(r"stages\.[^.]+\.(tree|scene)", key)
    if kind and isinstance(value, str):
        return named_file(value, f"ontogeny.{kind[1]}s", place)
    if key == "body.model" and isinstance(value, str):
        return str((beside(value, place) or Path(value)).absolute())
    return value
