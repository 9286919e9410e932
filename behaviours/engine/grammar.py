"""One file's nodes, from located data to blueprints, going on past every problem."""

from collections.abc import Callable
from typing import Any

from ontogeny.behaviours.engine.blueprint import MAX_DEPTH, MAX_NODES, TOO_LARGE, Blueprint
from ontogeny.behaviours.engine.expressions import Expression, Formula, Template, formula
from ontogeny.behaviours.engine.header import Unimplemented
from ontogeny.behaviours.engine.leaf import Leaf
from ontogeny.behaviours.engine.node import Node
from ontogeny.behaviours.engine.ports import InputPort, OutputPort, Port, Slot
from ontogeny.hardware.documents import BadInput, Place, Problem, suggest
from ontogeny.hardware.documents.located import Mapping, place_of, plain
from ontogeny.hardware.documents.problems import MAX_PROBLEMS, closest, shown
from ontogeny.hardware.documents.validation import unknown_key

# What the users of other libraries type.
_KIND_SYNONYMS = {
    "fallback": "selector",
    "reactive_fallback": "reactive_selector",
    "inverter": "invert",
    "not": "invert",
    "sleep": "wait",
    "loop": "repeat",
    "success": "succeed",
    "always_success": "succeed",
    "failure": "fail",
    "always_failure": "fail",
    "include": "subtree",
    "if_then_else": "if",
    "one_shot": "run_once",
    "retry_until_successful": "retry",
}


class Broken(Leaf):
    """Stands in for a node that could not be read, so that the rest can be."""

    abstract = True


class Grammar:
    def __init__(
        self,
        find: Callable[[str], type[Node] | None],
        kinds: Callable[[], list[str]],
        problems: list[Problem],
    ) -> None:
        self.find = find
        self.kinds = kinds
        self.problems = problems
        self._count = 0
        self.suspects: set[str] = set()
        """Words in unreadable parameters, which may be variables that were meant to be written."""

    def node(self, data: Any, place: Place, depth: int = 1) -> Blueprint:
        before = len(self.problems)
        blueprint = self._node(data, place, depth)
        blueprint.problems = len(self.problems) - before
        return blueprint

    def _node(self, data: Any, place: Place, depth: int) -> Blueprint:
        self._count += 1
        if depth > MAX_DEPTH or self._count > MAX_NODES:
            raise BadInput(place.problem(TOO_LARGE))
        if isinstance(data, str):
            kind, body = data, None
        elif isinstance(data, dict) and data:
            kind = next((key for key in data if self.find(key)), next(iter(data)))
            body, place = data[kind], place_of(data, [kind], place)
        else:
            hint = ", with one '-' fewer" if isinstance(data, list) else ""
            self.say(place, f"a node cannot be {shown(data)}; write 'kind' or 'kind: ...'{hint}")
            return Blueprint("", Broken, place)
        node_class = self.find(kind)
        blueprint = Blueprint(kind, node_class or Broken, place)
        strays = [key for key in data if key != kind] if isinstance(data, dict) else []
        for key in strays:
            self._stray(kind, key, data, place)
        if node_class is None:
            self._unknown(blueprint, body, depth)
        else:
            parameters = self._parameters(blueprint, body)
            self._read(blueprint, parameters, depth, excused=strays)
        return blueprint

    def say(self, place: Place, message: str) -> None:
        self.problems.append(place.problem(message))
        if len(self.problems) >= MAX_PROBLEMS:
            last = place.problem(f"stopped after {MAX_PROBLEMS} problems; mend these first")
            raise BadInput(last)

    def _stray(self, kind: str, key: str, data: dict[str, Any], place: Place) -> None:
        if self.find(key):
            message = f"'{key}' and '{kind}' are two nodes in one; give each its own '- ' in a list"
        elif key == "name" and isinstance(data[kind], list):
            message = f"'name' stands beside '{kind}'; indent it under that, with 'children:'"
        else:
            message = f"'{key}' stands beside '{kind}'; indent it further, to make it a parameter"
        self.say(place_of(data, [key], place), message)
        self._suspect(data[key])

    def _unknown(self, blueprint: Blueprint, body: Any, depth: int) -> None:
        kind = blueprint.kind
        first = kind.replace(":", " ").replace("(", " ").partition(" ")[0]
        if first != kind and self.find(first):
            fix = f"write '{first}:' and then a space, or start a new line with '- '"
        elif kind.startswith("-"):
            fix = "put a space after the '-'"
        else:
            meant = _KIND_SYNONYMS.get(closest(kind, [*self.kinds(), *_KIND_SYNONYMS]) or "", kind)
            fix = suggest(meant, self.kinds(), "see `ontogeny nodes`, or name its --plugin")
        self.say(blueprint.place, f"unknown behaviour '{kind}'; {fix}")
        below = body.get("children", body.get("child")) if isinstance(body, dict) else body
        if isinstance(body, dict):
            self._suspect({key: item for key, item in body.items() if item is not below})
        if isinstance(below, list) or (below is not body and below is not None):
            blueprint.children = self._list(below, blueprint.place, depth)

    def _suspect(self, data: Any) -> None:
        if isinstance(data, dict):
            self.suspects.update(data)
        if isinstance(data, dict | list):
            for item in data.values() if isinstance(data, dict) else data:
                self._suspect(item)
        elif isinstance(data, str):
            self.suspects.add(data.removeprefix("$"))

    def _parameters(self, blueprint: Blueprint, body: Any) -> dict[str, Any]:
        """Return a node's value as a mapping: a list or a scalar stands for its main parameter."""
        if body is None or isinstance(body, dict):
            return body or {}
        port = main_port(blueprint.node_class, isinstance(body, list))
        parameters = Mapping()
        if port is not None:
            parameters.put(port.key, body, blueprint.place)
        elif blueprint.node_class.takes_any_key:
            return {}  # The kind itself says what it needs.
        else:
            self.say(blueprint.place, f"'{blueprint.kind}' takes nothing; write the word alone")
        return parameters

    def _read(
        self, blueprint: Blueprint, parameters: dict[str, Any], depth: int, excused: list[str]
    ) -> None:
        ports, before = blueprint.node_class.ports, len(self.problems)
        blueprint.written = written = Mapping()
        given: dict[str, list[Blueprint]] = {}
        for key, value in parameters.items():
            place = place_of(parameters, [key], blueprint.place)
            port = ports.get(key) or ports.get(_OTHER_NUMBER.get(key, ""))
            if key == "name":
                self._name(blueprint, value, place)
            elif isinstance(port, Slot):
                if port.key in given:
                    self.say(place, "'child' and 'children' are both given; keep one of them")
                given[port.key] = self._slot(blueprint.kind, port, value, place, depth)
            elif port is None and not blueprint.node_class.takes_any_key:
                excused = [*excused, *self._unknown_parameter(blueprint, key, value, place)]
            else:
                written.put(key, value, place)
                self._parameter(blueprint, port, key, value, place)
        for key, port in ports.items():
            if port.required and key not in written and key not in given and key not in excused:
                about = port.description[:1].lower() + port.description[1:].rstrip(".")
                message = f"'{blueprint.kind}' needs '{key}'; add it" + (about and f": {about}")
                if isinstance(port, Slot) and not parameters:
                    message = f"'{blueprint.kind}' is empty; indent a node under it"
                self.say(blueprint.place, message)
        # Children run in the order of the kind's slots, whatever their order in the file.
        blueprint.children = [child for key in ports for child in given.get(key, ())]
        if len(self.problems) == before:
            try:
                faults = list(blueprint.node_class.faults(blueprint))
            except BadInput as error:  # from a file that the node names
                self.problems += error.problems
                return
            for key, message in faults:
                self.say(blueprint.place_of(key), message)

    def _name(self, blueprint: Blueprint, value: Any, place: Place) -> None:
        if value is None or isinstance(value, dict | list):
            self.say(place, f"'name' cannot be {shown(value)}; write a short text")
        else:
            blueprint.name = " ".join((place.text or str(value)).split())

    def _unknown_parameter(
        self, blueprint: Blueprint, key: str, value: Any, place: Place
    ) -> list[str]:
        """Report it, and return the parameters for whose absence it accounts."""
        ports = blueprint.node_class.ports
        slots = [name for name, port in ports.items() if isinstance(port, Slot)]
        self._suspect(value)
        if slots and self.find(key) and key not in ("if", "while", "set"):
            how = "in a list, after '- '" if "children" in slots else f"under '{slots[-1]}:'"
            self.say(
                place, f"'{key}' is a node, not a parameter of '{blueprint.kind}'; put it {how}"
            )
            return slots
        if key in _OTHER_NUMBER and not slots:
            self.say(place, f"'{blueprint.kind}' has no children; put both in a 'sequence'")
            return []
        if issubclass(blueprint.node_class, Unimplemented) and not closest(key, [*ports, "name"]):
            fix = f"declare it as 'placeholders: {{{blueprint.kind}: {{inputs: [{key}]}}}}'"
            self.say(place, f"the placeholder '{blueprint.kind}' has no '{key}'; {fix}")
            return []
        if "inputs" in ports and not closest(key, ports):
            self.say(place, f"'{key}' is no parameter here; pass it as 'inputs: {{{key}: ...}}'")
            return []
        message = unknown_key(key, value, [*ports, "name"], "parameter")
        self.say(place, message.replace(f"'{key}';", f"'{key}' of '{blueprint.kind}';", 1))
        meant = closest(key, ports)
        return [meant] if meant else list(ports)

    def _parameter(
        self, blueprint: Blueprint, port: Port | None, key: str, value: Any, place: Place
    ) -> None:
        try:
            if value is None and place.text == "":
                self.say(place, f"'{key}' has no value; give it one, or remove it")
            elif isinstance(port, OutputPort):
                blueprint.outputs[key] = variable_name(f"'{key}'", value)
            elif isinstance(port, InputPort):
                blueprint.inputs[key] = _input(port, value, place)
            else:
                blueprint.outputs[key] = variable_name("a variable's name", key)
                blueprint.inputs[key] = formula(value)
        except ValueError as error:
            self.say(place, str(error))
        except BadInput as error:
            for problem in error.problems:
                self.say(Place(problem.file, problem.line), problem.message)

    def _slot(self, kind: str, slot: Slot, value: Any, place: Place, depth: int) -> list[Blueprint]:
        if slot.shape == "cases":
            children = self._cases(value, place, depth)
        elif value is None or value == []:
            self.say(place, f"'{slot.key}' of '{kind}' is empty; indent a node under it")
            return []
        elif (
            slot.shape == "test"
            and isinstance(value, str)
            and not (_is_expression(value) or self.find(value))
        ):
            meant = closest(value, self.kinds())
            fix = f"did you mean '{meant}'? Or write" if meant else "write"
            self.say(place, f"unknown behaviour '{value}'; {fix} ${value} to test a variable")
            return []
        elif slot.shape == "test" and _is_expression(value):
            shorthand = Mapping()
            shorthand.put("condition", value, place)
            children = [self.node(shorthand, place, depth + 1)]
        else:
            children = self._list(value, place, depth)
            if slot.shape != "list" and len(children) > 1:
                many = f"'{slot.key}' of '{kind}' takes one node, not {len(children)}"
                self.say(place, f"{many}; put them in a 'sequence'")
        for child in children:
            child.slot = slot.key
        return children

    def _list(self, value: Any, place: Place, depth: int) -> list[Blueprint]:
        if not isinstance(value, list):
            return [self.node(value, place, depth + 1)]
        return [
            self.node(item, place_of(value, [index], place), depth + 1)
            for index, item in enumerate(value)
        ]

    def _cases(self, value: Any, place: Place, depth: int) -> list[Blueprint]:
        if not isinstance(value, dict) or not value:
            self.say(place, f"'cases' cannot be {shown(value)}; write 'value: node' lines, no '-'")
            return []
        children = []
        for case, item in value.items():
            item = item[0] if isinstance(item, list) and len(item) == 1 else item
            children.append(self.node(item, place_of(value, [case], place), depth + 1))
            children[-1].case = str(case)
        return children


_OTHER_NUMBER = {"child": "children", "children": "child"}


def main_port(node_class: type[Node], is_list: bool) -> Port | None:
    """Return the parameter that a bare list or scalar fills: `sequence: [...]`, `wait: 2`."""
    ports = node_class.ports.values()
    slots = [port for port in ports if port.key in _OTHER_NUMBER]
    inputs = [port for port in ports if isinstance(port, InputPort)]
    inputs.sort(key=lambda port: not port.required)
    return next(iter([*slots, *inputs] if is_list else [*inputs, *slots]), None)


def variable_name(what: str, written: Any) -> str:
    name = written.removeprefix("$") if isinstance(written, str) else ""
    if not name.isidentifier():
        raise ValueError(f"{what} cannot be {shown(written)}; name a variable, such as $found")
    return name


def _is_expression(value: Any) -> bool:
    return isinstance(value, bool) or (isinstance(value, str) and not value.isidentifier())


def _input(port: InputPort, value: Any, place: Place) -> Any:
    if port.reading == "expression" and isinstance(value, str):
        return Expression(value)
    if port.reading == "text" and isinstance(value, str):
        template = Template(value)
        return template if template.variables else value.replace("$$", "$")
    if port.reading == "data" and not isinstance(value, str):
        return port.convert(plain(value), place, port.key)
    worked = formula(value)
    if isinstance(worked, Formula):
        return worked
    return plain(port.convert(value if worked == value else worked, place, port.key))
