"""JSON Schemas, with which an editor completes and checks files as they are typed."""

import math
from typing import Any

from pydantic import PydanticUserError

from ontogeny.agent.authoring.catalogue import summary
from ontogeny.agent.authoring.formats import FORMATS
from ontogeny.behaviours.engine.grammar import main_port
from ontogeny.behaviours.engine.node import Node
from ontogeny.behaviours.engine.ports import InputPort, Port, Slot
from ontogeny.behaviours.engine.registry import Registry

Schema = dict[str, Any]
_DRAFT = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
_NODE = {"$ref": "#/$defs/node"}
_NODES = {"type": "array", "items": _NODE, "minItems": 1}
_ONE = {"anyOf": [_NODE, _NODES | {"maxItems": 1}]}
_FORMULA = {"type": "string", "pattern": "\\$"}
_SLOTS: dict[str, Schema] = {
    "node": _ONE,
    "list": {"anyOf": [_NODES, _NODE]},
    "test": {"anyOf": [_ONE, {"type": ["string", "boolean"]}]},
    "cases": {"type": "object", "additionalProperties": _ONE},
}


def schema(format_name: str, registry: Registry) -> Schema:
    found = FORMATS[format_name].model.model_json_schema()
    if format_name != "tree":
        found["properties"]["extends"] = {"type": "string", "description": "A file to build on."}
        return _DRAFT | _lenient(found)
    kinds = registry.kinds()
    bare = [
        {"const": kind, "description": summary(node_class)}
        for kind, node_class in kinds.items()
        if not any(port.required for port in node_class.ports.values())
    ]
    keyed = {
        "type": "object",
        "minProperties": 1,
        "maxProperties": 1,
        "additionalProperties": False,
        "properties": {kind: _body(node_class) for kind, node_class in kinds.items()},
    }
    found["$defs"]["node"] = {"anyOf": [*bare, keyed]}
    # Placeholders add kinds that no schema can know.
    known_kinds = {"if": {"required": ["placeholders"]}, "else": {"properties": {"root": _NODE}}}
    return _DRAFT | found | known_kinds | {"title": "Ontogeny tree"}


def _lenient(part: Any) -> Any:
    """Allow for `extends`, which may supply any key, for null, and for the short forms."""
    if isinstance(part, list):
        return [_lenient(item) for item in part]
    if not isinstance(part, dict):
        return part
    dropped: tuple[str, ...] = (
        ("type", "required") if part.get("type") in ("object", "array") else ()
    )
    endless = isinstance(part.get("default"), float) and math.isinf(part["default"])
    dropped += ("default",) * endless
    return {key: _lenient(value) for key, value in part.items() if key not in dropped}


def _body(node_class: type[Node]) -> Schema:
    ports = node_class.ports
    required = [key for key, port in ports.items() if port.required]
    mapping = {
        "type": "object",
        "properties": {"name": {"type": ["string", "number"]}}
        | {key: _value(port) | {"description": port.description} for key, port in ports.items()},
        "required": required,
        "additionalProperties": node_class.takes_any_key,
    }
    forms = [mapping] if required else [mapping, {"type": "null"}]
    for is_list, types in ((True, ["array"]), (False, ["string", "number", "boolean"])):
        port = main_port(node_class, is_list)
        if port and set(required) <= {port.key}:
            forms.append({"type": types} | _value(port))
    return {"description": summary(node_class), "anyOf": forms}


def _value(port: Port) -> Schema:
    if isinstance(port, Slot):
        return _SLOTS[port.shape]
    if not isinstance(port, InputPort):
        return {"anyOf": [{"type": "string"}]}
    try:
        literal = port.adapter.json_schema()
    except PydanticUserError:
        return {}
    if "$defs" in literal:
        return {}
    if literal.get("items"):
        literal["items"] = {"anyOf": [literal["items"], _FORMULA]}
    return {"anyOf": [literal, _FORMULA]}
