"""Deciding which of an XML file's own nodes are kinds of ours, and declaring the rest."""

from typing import Any

from ontogeny.agent.authoring.btcpp.dialect import identifier
from ontogeny.agent.authoring.btcpp.elements import Element, Project
from ontogeny.behaviours.engine.header import Placeholder, placeholder_class
from ontogeny.behaviours.engine.node import Node, snake_case
from ontogeny.behaviours.engine.ports import Slot
from ontogeny.behaviours.engine.registry import Registry


class Foreigners:
    def __init__(self, project: Project, registry: Registry) -> None:
        self._project, self._registry = project, registry
        self._classes: dict[str, type[Node]] = {}
        self._uses: dict[str, list[Element]] = {}
        self.declarations: dict[str, dict[str, Any]] = {}
        """By kind: its entry under `placeholders`."""
        for tree in project.trees.values():
            for element in tree.walk():
                self._uses.setdefault(element.id, []).append(element)

    def class_of(self, name: str) -> type[Node]:
        if name not in self._classes:
            kind = identifier(snake_case(name))
            ours = self._registry.find(kind)
            # Their `Wait` or `Script` is not ours just because the names are alike.
            meant = name == kind or kind in self._registry.added or (ours and ours.needs_robot)
            if ours and meant and all(_fits(use, ours) for use in self._uses[name]):
                self._classes[name] = ours
            else:
                while self._registry.find(kind) or kind in self.declarations:
                    kind = f"other_{kind}"
                self.declarations[kind] = declared = self._declare(name)
                self._classes[name] = placeholder_class(kind, Placeholder(**declared))
        return self._classes[name]

    def _declare(self, name: str) -> dict[str, Any]:
        uses, model = self._uses[name], self._project.models.get(name)
        most = max(len(use.children) for use in uses)
        roles = [("action", "condition"), ("decorator", "control"), ("control",)][min(most, 2)]
        stated = (model or uses[0]).tag.lower()
        ports: dict[str, dict[str, dict[str, str]]] = {"inputs": {}, "outputs": {}}
        for port in model.children if model else ():
            about: dict[str, str] = {
                key: port.attributes[key] for key in ("type", "default") if key in port.attributes
            }
            about |= {"description": " ".join(port.text.split())} if port.text.strip() else {}
            for side, tags in (("inputs", "input_port"), ("outputs", "output_port")):
                if port.tag in (tags, "inout_port") and "name" in port.attributes:
                    ports[side][port.attributes["name"]] = about
        for key in (key for use in uses for key in use.ports if key not in ports["outputs"]):
            ports["inputs"].setdefault(key, {})
        listed = {
            s: found if any(found.values()) else [*found] for s, found in ports.items() if found
        }
        return {"id": name, "role": stated if stated in roles else roles[0], **listed}


def _fits(use: Element, ours: type[Node]) -> bool:
    if ours.takes_any_key:
        return use.ports.keys() == {"values"}
    slots = {key for key, port in ours.ports.items() if isinstance(port, Slot)}
    required = {key for key, port in ours.ports.items() if port.required} - slots
    given = {key for key, value in use.ports.items() if value}
    return (
        required <= use.ports.keys()
        and given <= ours.ports.keys()
        and bool(slots) == bool(use.children)
    )
