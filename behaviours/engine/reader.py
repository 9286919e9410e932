"""Tree files, with all that they include, read into checked blueprints."""

from pathlib import Path
from typing import Any

from ontogeny.behaviours.engine import dataflow
from ontogeny.behaviours.engine.blueprint import (
    MAX_DEPTH,
    MAX_NODES,
    TOO_LARGE,
    Blueprint,
    TreeFile,
)
from ontogeny.behaviours.engine.expressions import Collection, Formula
from ontogeny.behaviours.engine.grammar import Broken, Grammar, variable_name
from ontogeny.behaviours.engine.header import (
    Header,
    accept,
    declare_input,
    mismatches,
)
from ontogeny.behaviours.engine.ports import InputPort
from ontogeny.behaviours.engine.registry import Registry
from ontogeny.hardware.documents import BadInput, Place, Problem, disk, locate, suggest
from ontogeny.hardware.documents.files import read_bytes, read_mapping
from ontogeny.hardware.documents.located import place_of
from ontogeny.hardware.documents.problems import in_order
from ontogeny.hardware.documents.validation import validate

SHIPPED = "ontogeny.trees"
_NO_TREES = {
    "stages": "a curriculum, not a tree; give it to `ontogeny run`",
    "cases": "an expectation, not a tree; give it to `ontogeny play TREE --expect`",
    "toys": "a scene, not a tree; give it to `ontogeny play TREE --scene`",
}


class FlawedTree(BadInput):
    """A tree with problems. `file` is as much of it as could be read."""

    file: TreeFile | None = None


def read_tree(source: str | Path | dict[str, Any], registry: Registry) -> TreeFile:
    """Return a checked tree, given its name, its path or its data; or raise all its problems."""
    path = None if isinstance(source, dict) else locate(source, SHIPPED)
    known = registry.parsed.get(path.absolute()) if path else None
    if known and _unchanged(known):
        return known
    reader, file = _Reader(registry), None
    try:
        file = reader.file(path, Place(None, None)) if path else reader.document(source, None)
    except BadInput as error:
        reader.problems += error.problems
    if reader.problems or file is None:
        flawed = FlawedTree(in_order(reader.problems))
        flawed.file = file
        raise flawed
    if path:
        registry.parsed[path.absolute()] = file
    return file


def _unchanged(file: TreeFile) -> bool:
    files = disk.get()
    return all(
        files.is_file(path) and files.read(path) == was for path, was in file.sources.items()
    )


class _Reader:
    def __init__(self, registry: Registry) -> None:
        self.registry = registry
        self.problems: list[Problem] = []
        self.open: dict[Path, None] = {}
        self.done: dict[Path, TreeFile] = {}

    def file(self, path: Path, named_at: Place) -> TreeFile:
        key = path.resolve()
        if key in self.open:
            chain = " -> ".join(each.name for each in (*self.open, key))
            message = f"the subtrees form a cycle ({chain}); use 'repeat' or 'while' to loop"
            raise BadInput(named_at.problem(message))
        if len(self.open) >= MAX_DEPTH:
            raise BadInput(named_at.problem(f"more than {MAX_DEPTH} nested files; flatten them"))
        if key not in self.done:
            self.open[key] = None
            try:
                self.done[key] = self.document(read_mapping(path, self.problems), path)
            finally:
                del self.open[key]
        return self.done[key]

    def document(self, data: Any, path: Path | None) -> TreeFile:
        top = Place(str(path), 1) if path else Place(None, None)
        header = self._header(data, top)
        placeholders = header.placeholder_classes()
        grammar = Grammar(
            lambda kind: self.registry.find(kind) or placeholders.get(kind),
            lambda: [*self.registry.kinds(), *placeholders],
            self.problems,
        )
        root = Blueprint("", Broken, top)
        if "root" in data:
            written = data["root"]
            if isinstance(written, list) and len(written) != 1:
                message = f"'root' is one node, not {len(written)}; put them under 'sequence:'"
                self.problems.append(place_of(data, ["root"], top).problem(message))
                written = {"sequence": written or ["succeed"]}
            elif isinstance(written, list):
                written = written[0]
            root = grammar.node(written, place_of(data, ["root"], top))
        inputs = self._inputs(data, top)
        outputs = [name.removeprefix("$") for name in header.outputs or ()]
        file = TreeFile(root, header.description, inputs, outputs, placeholders, path)
        file.input_places = {name: place_of(data, ["inputs", name], top) for name in inputs}
        if path:
            file.sources[path] = read_bytes(path)
        for blueprint in root.walk():
            if blueprint.kind == "subtree":
                self._include(blueprint, file, grammar.suspects)
        if data.keys() <= Header.model_fields.keys():
            where = place_of(data, ["outputs"], top)
            self.problems += dataflow.problems(file, where, grammar.suspects)
        _measure(file)
        return file

    def _header(self, data: Any, top: Place) -> Header:
        if "root" not in data and (other := next((k for k in _NO_TREES if k in data), None)):
            raise BadInput(top.problem(f"this is {_NO_TREES[other]}"))
        if "root" not in data and (kind := next(filter(self.registry.find, data), None)):
            message = f"the tree has no 'root'; write 'root:' and indent '{kind}' under it"
            raise BadInput(place_of(data, [kind], top).problem(message))
        try:
            return validate(data, Header.model_validate, Header, top)
        except BadInput as error:
            self.problems += error.problems
            return Header(root=None)

    def _inputs(self, data: Any, top: Place) -> dict[str, InputPort]:
        declared = data.get("inputs")
        misdeclared = declared if isinstance(declared, list) else ()
        inputs = {str(name): InputPort("", None, Any) for name in misdeclared}
        for name, written in declared.items() if isinstance(declared, dict) else ():
            try:
                inputs[name] = declare_input(name, written, place_of(data, ["inputs", name], top))
            except BadInput as error:
                self.problems += error.problems
                inputs[name.removeprefix("$")] = InputPort("", None, Any)
        return inputs

    def _include(self, blueprint: Blueprint, host: TreeFile, suspects: set[str]) -> None:
        """Read a subtree's file, and match the node's arguments to what that file declares."""
        wanted = blueprint.written.get("outputs")
        blueprint.inputs.pop("outputs", None)
        name = blueprint.inputs.get("file")
        where = blueprint.place_of("outputs")
        try:
            for inner, outer in wanted.items() if isinstance(wanted, dict) else ():
                blueprint.outputs[f"outputs.{inner}"] = variable_name(f"'{inner}'", outer)
            if isinstance(name, Formula):
                message = "'file' cannot be a variable; use 'switch', or 'run_tree'"
                raise BadInput(blueprint.place_of("file").problem(message))
            if name is None:
                return
            named_at = blueprint.place_of("file")
            blueprint.included = file = self.file(locate(name, SHIPPED, named_at), named_at)
            host.sources |= file.sources
            self.problems += [
                where.problem(
                    f"{name} has no output '{inner}'; "
                    + suggest(inner, file.outputs, "list it under that file's 'outputs'")
                )
                for inner in (key.removeprefix("outputs.") for key in blueprint.outputs)
                if inner not in file.outputs
            ]
            self._arguments(blueprint, file)
        except ValueError as error:
            self.problems.append(where.problem(str(error)))
        except BadInput as error:
            self.problems += error.problems

    def _arguments(self, blueprint: Blueprint, file: TreeFile) -> None:
        given, place = blueprint.inputs.get("inputs", {}), blueprint.place_of("inputs")
        given = given.items if isinstance(given, Collection) else given
        written = blueprint.written.get("inputs", {})
        if isinstance(written, dict) and isinstance(given, dict):
            self.problems += mismatches(file.inputs, written, place)
            for name, value in given.items():
                if name in file.inputs and not isinstance(value, Formula):
                    where = place_of(blueprint.written, ["inputs", name], place)
                    given[name] = accept(file.inputs[name], value, where, name)


def _measure(file: TreeFile) -> None:
    """Count a file's nodes and depth with its subtrees in place, and refuse too many."""
    pending = [(file.root, 1)]
    while pending:
        blueprint, depth = pending.pop()
        inner = blueprint.included
        file.size += 1 + (inner.size if inner else 0)
        file.depth = max(file.depth, depth + (inner.depth if inner else 0))
        if file.size > MAX_NODES or file.depth > MAX_DEPTH:
            file.size = file.depth = 0
            raise BadInput(blueprint.place.problem(TOO_LARGE))
        pending += [(child, depth + 1) for child in reversed(blueprint.children)]
