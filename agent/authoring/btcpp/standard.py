"""BehaviorTree.CPP's built-in nodes, and the scripts that any node may carry, in our kinds."""

from collections.abc import Callable
from typing import Any

from ontogeny.agent.authoring.btcpp.dialect import (
    CASES,
    ENDLESS_ATTEMPTS,
    TWINS,
    Inexpressible,
    from_attribute,
    identifier,
    variable_in,
)
from ontogeny.agent.authoring.btcpp.elements import Element
from ontogeny.agent.authoring.btcpp.scripts import assignments_in, from_script
from ontogeny.hardware.documents import suggest
from ontogeny.hardware.documents.syntax import scalar

Made = tuple[str, dict[str, Any]]
"""A kind and its parameters."""
Warn = Callable[[Element, str], None]

_KINDS = {twin.tag: kind for kind, twin in TWINS.items()}
_OLD_NAMES = {"SequenceStar": "SequenceWithMemory", "RetryUntilSuccesful": "RetryUntilSuccessful"}
_SWITCHES = {f"Switch{count}": count for count in CASES}


def built_in(element: Element, children: list[Any], warn: Warn) -> Made:
    """Return our equivalent, or raise Inexpressible."""
    tag = _OLD_NAMES.get(element.id, element.id)
    if tag in _KINDS:
        return _twin(element, _KINDS[tag], children)
    if tag in _SWITCHES:
        keys = [f"case_{number + 1}" for number in range(_SWITCHES[tag])]
        variable, *cases = _expect(element, len(keys) + 1, **dict.fromkeys(["variable", *keys]))
        if any(map(variable_in, cases)) or len(set(cases)) < len(cases):
            raise Inexpressible
        branches = {"cases": dict(zip(cases, children[:-1], strict=True)), "default": children[-1]}
        return "switch", {"value": from_attribute(variable), **branches}
    match tag:
        case "AlwaysFailure":
            _expect(element, 0)
            reason = element.attributes.get("_description")
            return "fail", {"reason": reason} if reason else {}
        case "KeepRunningUntilFailure":
            _expect(element, 1)
            return "repeat", {"child": children[0]}
        case "RunOnce":
            if scalar(_expect(element, 1, then_skip="true")[0]):
                warn(element, "after its one run this repeats its result, and is not skipped")
            return "run_once", {"child": children[0]}
        case "Parallel":
            return "parallel", _parallel(element, len(children)) | {"children": children}
        case "IfThenElse" | "WhileDoElse":
            _expect(element, 2 if len(children) < 3 else 3)
            test, then, otherwise, *_ = (*children, "fail")
            made = {"condition": test, "then": then}
            made |= {} if otherwise == "succeed" else {"else": otherwise}
            return "if", made | ({"recheck": True} if tag == "WhileDoElse" else {})
        case "Precondition":
            code, otherwise = _expect(element, 1, **{"if": None, "else": "FAILURE"})
            if otherwise not in ("SUCCESS", "FAILURE"):
                raise Inexpressible
            made = {"condition": _test(code), "then": children[0]}
            return "if", made | ({"else": "fail"} if otherwise == "FAILURE" else {})
        case "ScriptCondition":
            return "condition", {"test": _test(*_expect(element, 0, code=None))}
        case "Script":
            return assignments_in(*_expect(element, 0, code=None))
        case "SetBlackboard":
            key, value = _expect(element, 0, output_key=None, value=None)
            return "set", {variable_in(key) or identifier(key): from_attribute(value)}
    raise Inexpressible


def with_conditions(element: Element, node: Any, parent: Element, warn: Warn) -> Any:
    """Wrap a node in whatever does the work of its `_skipIf`, `_onSuccess` and the like."""
    # A skipped node lets its parent go on to the next child.
    skip = "fail" if "Fallback" in parent.id else "succeed"
    for key in ("_onSuccess", "_onFailure", "_post", "_onHalted", *_BEFORE):
        if not (code := element.attributes.get(key, "").strip()):
            continue
        try:
            if key in _BEFORE:
                node = _before(key, _test(code), node, skip)
            else:
                node = _after(key, dict([assignments_in(code)]), node)
        except Inexpressible:
            warn(element, f'{key}="{code}" has no equivalent, and is left out')
        else:
            if key in ("_skipIf", "_while"):
                warn(element, f"nothing is 'skipped' here, so {key} makes this node {skip}")
    return node


_BEFORE = ("_while", "_skipIf", "_successIf", "_failureIf")


def _before(key: str, test: Any, node: Any, skip: str) -> Any:
    if key == "_while":
        return {"if": {"condition": test, "then": node, "else": skip, "recheck": True}}
    result = {"_skipIf": skip, "_successIf": "succeed", "_failureIf": "fail"}[key]
    return {"if": {"condition": test, "then": result, "else": node}}


def _after(key: str, script: Any, node: Any) -> Any:
    if key == "_onHalted":
        raise Inexpressible
    well = "succeed" if key == "_onFailure" else script
    badly = "fail" if key == "_onSuccess" else {"force_failure": {"child": script}}
    return {"if": {"condition": node, "then": well, "else": badly}}


def _test(code: str) -> Any:
    text = from_script(code)
    return scalar(text) if text in ("true", "false") else text


def _twin(element: Element, kind: str, children: list[Any]) -> Made:
    twin = TWINS[kind]
    is_composite = "sequence" in kind or "selector" in kind
    count = max(len(children), 1) if is_composite else int(kind not in ("succeed", "wait"))
    given = _expect(element, count, **({twin.attribute: None} if twin.key else {}))
    made: dict[str, Any] = {}
    if twin.key:
        value = _whole(element, twin.attribute, given[0])
        if twin.key == "seconds":
            made[twin.key] = f"{value} / 1000" if isinstance(value, str) else value / 1000
        elif value != -1 or kind == "retry":
            made[twin.key] = ENDLESS_ATTEMPTS if value == -1 else value
    if children:
        made |= {"children": children} if is_composite else {"child": children[0]}
    return kind, made


def _parallel(element: Element, count: int) -> dict[str, Any]:
    suffix = "threshold" if any("threshold" in key for key in element.ports) else "count"
    usual = {f"success_{suffix}": "-1", f"failure_{suffix}": "1"}
    made = {}
    for key, text in zip(usual, _expect(element, max(count, 1), **usual), strict=True):
        if (value := _whole(element, key, text)) != -1:
            counts_back = isinstance(value, int) and value < 0
            made[key.partition("_")[0]] = count + int(value) + 1 if counts_back else value
    return made


def _whole(element: Element, key: str, text: str) -> int | str:
    if variable := variable_in(text, key):
        return f"${variable}"
    value = scalar(text.strip())
    if type(value) not in (int, float) or not abs(value) < 2**32 or value != int(value):
        raise element.refuse(f"'{key}' cannot be '{text}'; write a whole number or {{variable}}")
    return int(value)


def _expect(element: Element, children: int, **defaults: str | None) -> list[str]:
    """Return the named attributes, insisting on them, on no others, and on so many children."""
    for key in element.ports.keys() - defaults.keys():
        raise element.refuse(f"<{element.id}> has no port '{key}'; {suggest(key, defaults)}")
    if len(element.children) != children:
        found = len(element.children)
        raise element.refuse(f"<{element.id}> has {found} children; give it {children}")
    values = {key: element.ports.get(key, default) for key, default in defaults.items()}
    for key, value in values.items():
        if value is None:
            raise element.refuse(f"<{element.id}> needs '{key}'; add it")
    return [str(value) for value in values.values()]
