"""BehaviorTree.CPP XML to tree documents: one for each <BehaviorTree>."""

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ontogeny.agent.authoring.btcpp.dialect import (
    CPP_TYPES,
    Inexpressible,
    from_attribute,
    identifier,
    variable_in,
)
from ontogeny.agent.authoring.btcpp.elements import Element, Project
from ontogeny.agent.authoring.btcpp.foreign import Foreigners
from ontogeny.agent.authoring.btcpp.standard import Made, built_in, with_conditions
from ontogeny.behaviours.engine.blueprint import MAX_DEPTH, TOO_LARGE
from ontogeny.behaviours.engine.expressions import variables_of
from ontogeny.behaviours.engine.grammar import Grammar
from ontogeny.behaviours.engine.header import Header
from ontogeny.behaviours.engine.node import snake_case
from ontogeny.behaviours.engine.ports import OutputPort, Slot
from ontogeny.behaviours.engine.registry import Registry
from ontogeny.hardware.documents import BadInput, Problem, suggest

_TYPES = {cpp: ours for ours, cpp in CPP_TYPES.items()} | {"list": "list", "mapping": "mapping"}
_GUESSED = {
    str: "text",
    float: "number",
    int: "number",
    bool: "boolean",
    list: "list",
    dict: "mapping",
}


@dataclass
class Draft:
    """One tree. XML need not declare its ports, so they grow as its callers are read."""

    path: Path
    description: str
    inputs: dict[str, Any] = field(default_factory=dict)
    outputs: list[str] = field(default_factory=list)
    placeholders: dict[str, Any] = field(default_factory=dict)
    root: Any = None
    reads: set[str] = field(default_factory=set)
    writes: set[str] = field(default_factory=set)

    def document(self) -> dict[str, Any]:
        parts = ("description", "inputs", "outputs", "placeholders", "root")
        return {part: getattr(self, part) for part in parts if getattr(self, part)}


class Importer:
    def __init__(self, project: Project, registry: Registry, out: Path) -> None:
        self.project, self.registry, self.out = project, registry, out
        self.foreigners = Foreigners(project, registry)
        self.warnings: list[Problem] = []
        self.drafts: dict[str, Draft] = {}
        self._depth = 0
        for name in (project.main, *project.trees):
            self._tree(name)

    def _tree(self, name: str) -> Draft:
        if name in self.drafts:
            return self.drafts[name]
        tree = self.project.trees[name]
        if len(tree.children) != 1:
            raise tree.refuse(f"'{name}' has {len(tree.children)} top nodes; give it one")
        draft = Draft(self._path(name), tree.attributes.get("_description", ""))
        self.drafts[name] = draft
        model = self.project.tree_models.get(name)
        for port in model.children if model else ():
            key = _port_name(port.attributes.get("name", ""))
            if port.tag in ("input_port", "inout_port"):
                draft.inputs[key] = _declaration(port)
            if port.tag in ("output_port", "inout_port"):
                draft.outputs.append(key)
        root = self._node(tree.children[0], tree, draft)
        self._trace_variables(draft, root, tree, declared=bool(model))
        draft.root = root
        return draft

    def _path(self, name: str) -> Path:
        if name == self.project.main:
            return self.out
        stem = f"{self.out.stem}_{identifier(snake_case(name))}"
        while any(draft.path.stem == stem for draft in self.drafts.values()):
            stem += "_"
        return self.out.with_stem(stem)

    def _trace_variables(self, draft: Draft, root: Any, tree: Element, declared: bool) -> None:
        """Make an input of each variable that the tree reads and has not written."""
        classes = Header(root=root, placeholders=draft.placeholders).placeholder_classes()
        grammar = Grammar(lambda kind: self.registry.find(kind) or classes.get(kind), list, [])
        early = []
        for blueprint in grammar.node(root, tree.place).walk():
            writes = dict(blueprint.outputs)
            for key, value in blueprint.inputs.items():
                if blueprint.kind == "subtree" and key == "outputs":
                    writes = {name: name for name in variables_of(value)}
                    continue
                early += [name for name in variables_of(value) if name not in draft.writes]
                draft.reads.update(variables_of(value))
                draft.writes.update([writes[key]] if key in writes else [])
            draft.writes.update(writes.values())
        for name in early:
            if not (declared and name in draft.writes):
                draft.inputs.setdefault(name, None)
        draft.outputs[:] = [
            name for name in draft.outputs if name in {*draft.writes, *draft.inputs}
        ]

    def _node(self, element: Element, parent: Element, draft: Draft) -> Any:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise element.refuse(TOO_LARGE)
        children = [self._node(child, element, draft) for child in element.children]
        try:
            kind, parameters = self._made(element, children, draft)
        except (ValueError, RecursionError) as error:
            raise element.refuse(f"a 'json:' value is broken ({error}); mend it") from None
        self._depth -= 1
        if element.attributes.get("name", element.id) not in (element.id, ""):
            parameters = {"name": element.attributes["name"], **parameters}
        node: Any = {kind: parameters} if parameters else kind
        if parameters.keys() == {"children"}:
            node = {kind: parameters["children"]}
        elif kind == "condition" and parameters.keys() == {"test"}:
            node = {kind: parameters["test"]}
        elif kind in ("if", "while", "guard"):
            match parameters.get("condition"):
                case {"condition": str(expression)}:
                    parameters["condition"] = expression
        return with_conditions(element, node, parent, self._warn)

    def _made(self, element: Element, children: list[Any], draft: Draft) -> Made:
        if element.tag in ("SubTree", "SubTreePlus"):
            return "subtree", self._subtree(element)
        with suppress(Inexpressible):
            return built_in(element, children, self._warn)
        node_class = self.foreigners.class_of(element.id)
        if declaration := self.foreigners.declarations.get(node_class.kind):
            draft.placeholders[node_class.kind] = declaration
        if node_class.takes_any_key:
            values = from_attribute(element.ports["values"])
            if not isinstance(values, dict):
                raise element.refuse("""write values='json:{"variable": 1}'""")
            return node_class.kind, values
        made: dict[str, Any] = {}
        for key, text in element.ports.items():
            port = node_class.ports.get(key)
            if isinstance(port, OutputPort) and text:
                made[key] = f"${variable_in(text, key) or identifier(text)}"
            elif port and not isinstance(port, Slot | OutputPort) and (text or port.required):
                made[key] = from_attribute(text, port.type_name, key)
        left = list(children)
        for key, slot in node_class.ports.items():
            if isinstance(slot, Slot) and left:
                if slot.shape == "cases":
                    cases = from_attribute(element.ports.get(key, ""), "list of text")
                    made[key] = {str(case): left.pop(0) for case in cases[: len(left)]}
                else:
                    made[key], left = (left, []) if slot.shape == "list" else (left[0], left[1:])
        if left:
            raise element.refuse(f"<{element.id}> has {len(left)} children too many; remove them")
        return node_class.kind, made

    def _subtree(self, element: Element) -> dict[str, Any]:
        name = element.attributes.get("ID", "")
        if name not in self.project.trees:
            fix = suggest(name, self.project.trees, "add it, or <include> its file")
            raise element.refuse(f"there is no tree '{name}'; {fix}")
        inner = self._tree(name)
        if inner.root is None:
            raise element.refuse(f"'{name}' calls itself; use <Repeat> to loop")
        given = {_port_name(key): text for key, text in element.ports.items() if text}
        shared = ("_autoremap", "__autoremap", "__shared_blackboard")
        if any(element.attributes.get(key, "").lower() in ("true", "1") for key in shared):
            public = sorted(name for name in inner.reads | inner.writes if name[0] != "_")
            given = dict.fromkeys(public, "{=}") | given
        inputs, outputs = {}, {}
        declared = {*inner.inputs, *inner.outputs} if name in self.project.tree_models else set()
        for key, text in given.items():
            variable = variable_in(text, key)
            if variable and key in (inner.outputs if key in declared else inner.writes):
                outputs[key] = f"${variable}"
                inner.outputs += [] if key in inner.outputs else [key]
            if key in inner.inputs or key not in outputs:
                inputs[key] = from_attribute(
                    text, _type_of(inner.inputs.setdefault(key, None)), key
                )
        for key, declaration in inner.inputs.items():
            if key not in inputs and isinstance(declaration, dict) and "type" in declaration:
                declaration.setdefault("default", None)
        passed = {"inputs": inputs, "outputs": outputs}
        return {"file": inner.path.name, **{side: ports for side, ports in passed.items() if ports}}

    def _warn(self, element: Element, message: str) -> None:
        self.warnings.append(element.place.problem(message))


def _port_name(attribute: str) -> str:
    return identifier(attribute.removesuffix("__"))


def _declaration(port: Element) -> Any:
    """Return an entry of `inputs`, as short as it can be."""
    declared = {"type": _TYPES.get(port.attributes.get("type", ""), "any")}
    if "default" in port.attributes and not variable_in(text := port.attributes["default"]):
        try:
            declared["default"] = default = from_attribute(text, declared["type"])
        except ValueError as error:
            raise BadInput(port.place.problem(f"the default is broken: {error}")) from None
        if (
            not (port.text.strip() or isinstance(default, dict))
            and _type_of(default) == declared["type"]
        ):
            return default
    return declared | ({"description": port.text.strip()} if port.text.strip() else {})


def _type_of(declaration: Any) -> str:
    if isinstance(declaration, dict):
        return declaration["type"]
    return _GUESSED.get(type(declaration), "any")
