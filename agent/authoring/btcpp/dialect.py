"""What BehaviorTree.CPP calls our kinds, and how it writes values."""

import json
import re
from dataclasses import dataclass
from typing import Any

from ontogeny.behaviours.engine.expressions import VARIABLE, formula
from ontogeny.hardware.documents.syntax import scalar

ENDLESS_ATTEMPTS = 1_000_000_000
CASES = range(2, 7)
"""It has Switch2 to Switch6."""
ROLES = {
    "action": "Action",
    "condition": "Condition",
    "decorator": "Decorator",
    "control": "Control",
}
CPP_TYPES = {"text": "std::string", "number": "double", "integer": "int", "boolean": "bool"}
_JSON = "json:"


class Inexpressible(Exception):
    """The other side's built-in node cannot say this."""


@dataclass(frozen=True)
class Twin:
    """A built-in node that behaves as one of ours does, with at most one parameter."""

    tag: str
    key: str = ""
    attribute: str = ""


TWINS = {
    "sequence": Twin("Sequence"),
    "reactive_sequence": Twin("ReactiveSequence"),
    "sequence_with_memory": Twin("SequenceWithMemory"),
    "selector": Twin("Fallback"),
    "reactive_selector": Twin("ReactiveFallback"),
    "invert": Twin("Inverter"),
    "force_success": Twin("ForceSuccess"),
    "force_failure": Twin("ForceFailure"),
    "succeed": Twin("AlwaysSuccess"),
    "retry": Twin("RetryUntilSuccessful", "attempts", "num_attempts"),
    "repeat": Twin("Repeat", "times", "num_cycles"),
    "timeout": Twin("Timeout", "seconds", "msec"),
    "delay": Twin("Delay", "seconds", "delay_msec"),
    "wait": Twin("Sleep", "seconds", "msec"),
}


def identifier(text: str) -> str:
    """Return the nearest name that a variable of ours can have."""
    name = re.sub(r"\W", "_", text.strip().removeprefix("@"))
    return name if name.isidentifier() else f"_{name}"


def to_attribute(value: Any, type_name: str = "any") -> str:
    """Write a value as it was typed in YAML, so that `from_attribute` gives it back."""
    if isinstance(value, str):
        plain = f"{{{value[1:]}}}" if VARIABLE.fullmatch(value) else value.replace("$$", "$")
    elif isinstance(value, list):
        plain = ";".join(to_attribute(item) for item in value)
    else:
        plain = json.dumps(value)
    try:
        exact = plain.isprintable() and repr(from_attribute(plain, type_name)) == repr(value)
    except ValueError:
        exact = False
    return plain if exact else _JSON + json.dumps(value)


def from_attribute(text: str, type_name: str = "any", port: str = "") -> Any:
    """Read `{variable}`, `a;b;c` for a list, `json:...`, or a scalar."""
    if text.startswith(_JSON):
        return json.loads(text.removeprefix(_JSON))
    if name := variable_in(text, port):
        return f"${name}"
    try:
        is_formula = formula(text) != text
    except ValueError:
        return text.replace("$", "$$")
    if is_formula or type_name.startswith("text"):
        return text
    if type_name.startswith("list"):
        inner = type_name.removeprefix("list").removeprefix(" of ") or "any"
        return [from_attribute(item.strip(), inner) for item in text.split(";") if text]
    value = scalar(text)
    # What another tool's node will read must come back to it as it was: "007" is not 7.
    return value if type_name != "any" or json.dumps(value) == text else text


def variable_in(text: str, port: str = "") -> str | None:
    """Return the variable that `{name}` points to. `{=}` is one named as its port is."""
    pointer = re.fullmatch(r"\s*\{([^{}\"]+)\}\s*|(=)", text)
    if not pointer or (pointer[2] and not port):
        return None
    return identifier(port if "=" in (pointer[1], pointer[2]) else pointer[1])
