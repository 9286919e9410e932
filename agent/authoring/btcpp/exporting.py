"""A checked tree to BehaviorTree.CPP v4 XML, with a model of every node that it lacks."""

import re
from contextlib import suppress
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from ontogeny.agent.authoring.btcpp.dialect import (
    CASES,
    CPP_TYPES,
    ENDLESS_ATTEMPTS,
    ROLES,
    TWINS,
    Inexpressible,
    identifier,
    to_attribute,
    variable_in,
)
from ontogeny.agent.authoring.btcpp.scripts import to_script
from ontogeny.behaviours.engine.blueprint import Blueprint, TreeFile
from ontogeny.behaviours.engine.node import Node
from ontogeny.behaviours.engine.ports import OutputPort, Slot
from ontogeny.behaviours.engine.registry import ROBOT, Registry, shipped
from ontogeny.hardware.documents import BadInput, Problem
from ontogeny.hardware.documents.located import plain


class Exporter:
    def __init__(self, main: TreeFile, registry: Registry) -> None:
        self.warnings: list[Problem] = []
        self._ids: dict[TreeFile, str] = {}
        for file in main.files():
            stem = identifier(file.path.stem if file.path else "tree")
            taken = stem in self._ids.values()
            self._ids[file] = f"{stem}_{len(self._ids)}" if taken else stem
        self._models: dict[str, Element] = {}
        # Groot2's palette then offers all of the robot's behaviours, used or not.
        for node_class in (shipped(ROBOT) | registry.added).values():
            self._declare(node_class)

    def xml(self) -> str:
        main = next(iter(self._ids.values()))
        root = Element("root", BTCPP_format="4", main_tree_to_execute=main)
        for file, name in self._ids.items():
            tree = SubElement(root, "BehaviorTree", ID=name)
            if file.description:
                tree.set("_description", file.description)
            tree.append(self._element(file.root))
        models = SubElement(root, "TreeNodesModel")
        models.extend([*self._models.values(), *map(self._tree_model, self._ids)])
        indent(root)
        text = tostring(root, encoding="unicode")
        if odd := re.search(r"[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", text):
            raise BadInput(f"XML cannot hold {odd[0]!r}; take it out of names and descriptions")
        return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'

    def _element(self, blueprint: Blueprint) -> Element:
        children = [self._element(child) for child in blueprint.children]
        element = None
        if blueprint.node_class.__module__.startswith("ontogeny.behaviours.flow"):
            with suppress(Inexpressible):
                element = self._built_in(blueprint, children)
        if element is None:
            element = self._custom(blueprint)
        element.extend(children)
        if blueprint.name:
            element.attrib = {"name": blueprint.name, **element.attrib}
        return element

    def _built_in(self, blueprint: Blueprint, children: list[Element]) -> Element:
        kind, written, inputs = blueprint.kind, blueprint.written, blueprint.inputs
        if twin := TWINS.get(kind):
            if not twin.key:
                return Element(twin.tag)
            value = _number(blueprint, twin.key, milliseconds=twin.key == "seconds")
            endless = kind == "retry" and value == str(ENDLESS_ATTEMPTS)
            return Element(twin.tag, {twin.attribute: "-1" if endless else value})
        match kind:
            case "fail":
                reason = {"_description": str(written["reason"])} if written else {}
                return Element("AlwaysFailure", reason)
            case "run_once":
                return Element("RunOnce", then_skip="false")
            case "parallel":
                counts = {f"{key}_count": _number(blueprint, key) for key in ("success", "failure")}
                return Element("Parallel", counts)
            case "if" if isinstance(recheck := inputs.get("recheck", False), bool):
                if len(children) == 2:  # With no third child, theirs would fail.
                    children.append(Element("AlwaysSuccess"))
                return Element("WhileDoElse" if recheck else "IfThenElse")
            case "condition":
                return Element("ScriptCondition", code=to_script(inputs["test"]))
            case "set":
                steps = (f"{blueprint.outputs[key]} := {to_script(v)}" for key, v in inputs.items())
                return Element("Script", code="; ".join(steps))
            case "switch" if len(children) - 1 in CASES and blueprint.children[-1].case is None:
                if variable_in(variable := to_attribute(plain(written["value"]))):
                    cases = enumerate((str(c.case) for c in blueprint.children[:-1]), start=1)
                    attributes = {"variable": variable} | {f"case_{n}": case for n, case in cases}
                    return Element(f"Switch{len(children) - 1}", attributes)
            case "subtree":
                return self._subtree(blueprint)
        raise Inexpressible

    def _subtree(self, blueprint: Blueprint) -> Element:
        file, given = blueprint.included, plain(blueprint.written.get("inputs", {}))
        assert file
        if isinstance(given, str):
            self._warn(blueprint, f"XML cannot take all inputs from {given}; they are left out")
            given = {}
        passed = {name: to_attribute(v, file.inputs[name].type_name) for name, v in given.items()}
        taken = {k.removeprefix("outputs."): f"{{{v}}}" for k, v in blueprint.outputs.items()}
        for name in file.outputs:
            one_way = passed.get(name) != taken.get(name)
            if (
                name in file.inputs
                and one_way
                and (name in taken or variable_in(passed.get(name, "")))
            ):
                self._warn(blueprint, f"in XML, '{name}' goes both in and out through one variable")
        ports = {_spare_reserved(name): value for name, value in (taken | passed).items()}
        return Element("SubTree", {"ID": self._ids[file], **ports})

    def _custom(self, blueprint: Blueprint) -> Element:
        node_class, written = blueprint.node_class, plain(blueprint.written)
        element = Element(self._declare(node_class))
        if not re.fullmatch(r"[^\W\d][\w.-]*", element.tag):
            element = Element(self._models[element.tag].tag, ID=element.tag)
        if node_class.takes_any_key:
            element.set("values", to_attribute(written))
            return element
        for key, value in written.items():
            is_output = key in blueprint.outputs
            value = f"${blueprint.outputs[key]}" if is_output else value
            element.set(key, to_attribute(value, node_class.ports[key].type_name))
        if cases := [child.case for child in blueprint.children if child.case is not None]:
            element.set("cases", to_attribute(cases, "list of text"))
        return element

    def _declare(self, node_class: type[Node]) -> str:
        """Add a kind to the model, and return its ID."""
        declared = getattr(node_class, "declared", None)
        name: str = (declared and declared.id) or node_class.kind
        if name in self._models:
            return name
        shapes = [port.shape for port in node_class.ports.values() if isinstance(port, Slot)]
        role = {(): "action", ("node",): "decorator"}.get(tuple(shapes), "control")
        self._models[name] = model = Element(ROLES[declared.role if declared else role], ID=name)
        if node_class.takes_any_key:
            _port(model, "input", "values", "The variables and their values, as JSON.")
        for key, port in node_class.ports.items():
            direction = "output" if isinstance(port, OutputPort) else "input"
            if isinstance(port, Slot):
                if port.shape == "cases":
                    _port(model, "input", key, "A value for each child. One more is the default.")
            elif declared:
                about = (declared.inputs | declared.outputs)[key]
                direction = (
                    "inout" if key in declared.inputs and key in declared.outputs else direction
                )
                _port(model, direction, key, about.description, about.type, about.default)
            else:
                given = not port.required and port.default is not None
                default = to_attribute(port.default, port.type_name) if given else None
                cpp_type = CPP_TYPES.get(port.type_name.removesuffix(" or null"))
                _port(model, direction, key, port.description, cpp_type, default)
        return name

    def _tree_model(self, file: TreeFile) -> Element:
        model = Element("SubTree", ID=self._ids[file])
        for name in dict.fromkeys([*file.inputs, *file.outputs]):
            if (port := file.inputs.get(name)) is None:
                _port(model, "output", _spare_reserved(name))
                continue
            type_name = port.type_name.removesuffix(" or null")
            default = None if port.required else to_attribute(port.default, type_name)
            direction = "inout" if name in file.outputs else "input"
            cpp_type = None if type_name == "any" else CPP_TYPES.get(type_name, type_name)
            _port(model, direction, _spare_reserved(name), port.description, cpp_type, default)
        return model

    def _warn(self, blueprint: Blueprint, message: str) -> None:
        self.warnings.append(blueprint.place.problem(message))


def _spare_reserved(port: str) -> str:
    return f"{port}__" if port in ("name", "ID") else port


def _port(
    model: Element,
    direction: str,
    name: str,
    description: str = "",
    cpp_type: str | None = None,
    default: str | None = None,
) -> None:
    attributes = {"name": name, "type": cpp_type, "default": default}
    given = {key: value for key, value in attributes.items() if value is not None}
    SubElement(model, f"{direction}_port", given).text = description or None


def _number(blueprint: Blueprint, key: str, milliseconds: bool = False) -> str:
    """Return a whole number or a variable. What was not given is -1: all, or for ever."""
    value: Any = blueprint.inputs.get(key)
    if value is None:
        return "-1"
    if isinstance(value, int | float):
        whole = round(value * 1000 if milliseconds else value)
        if whole < 2**31 and (whole / 1000 if milliseconds else whole) == value:
            return str(whole)
    elif match := re.fullmatch(r"\$(\w+)" + " / 1000" * milliseconds, getattr(value, "text", "")):
        return f"{{{match[1]}}}"
    raise Inexpressible
