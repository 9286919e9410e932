"""YAML text to located data, with YAML 1.2's scalars and with limits on size and depth."""

import re
from typing import Any
from unicodedata import normalize

import yaml

from ontogeny.hardware.documents.located import Mapping, Place, Sequence
from ontogeny.hardware.documents.problems import BadInput, Problem

MAX_BYTES = 4_000_000
MAX_VALUES = 100_000
MAX_DEPTH = 320

_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
_INTEGER = re.compile(r"[-+]?[0-9]{1,100}")
_REAL = re.compile(r"[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?")
_CURLY_QUOTED = re.compile(r"[\u2018\u201c\u201e].*[\u2019\u201c\u201d]")
_INDENT = "line this up with its neighbours, indenting with spaces"
_NO_BREAK = "this line has no-break spaces, as pasted text may; type ordinary ones in their place"
_SIGHTS = {
    rb" *\t": "this line is indented with a tab; use spaces",
    rb" *```": "this is a Markdown fence, and no part of the YAML; delete the line",
    rb"(.*[-:])? *\xc2\xa0": _NO_BREAK,
}
_FIXES = {
    "mapping values are not allowed": "check the indentation, "
    "and put quotes round text that holds ': '",
    "expected ',' or '}'": "close the '{', and put quotes round text that holds , [ ] { } or ': '",
    "expected ',' or ']'": "close the '[', with commas between its items",
    "expected ':'": "write 'key: value', with a space after the colon",
    "nesting depth": f"keep within {MAX_DEPTH} levels deep",
    "end of stream": "close the quotation mark",
    "escape": "use single quotes or forward slashes",
    "cannot start any token": "put quotes round text that starts with @, ` or %",
    "alphabetic or numeric": "put quotes round text that starts with * or &",
}


def parse(source: bytes, file: str | None, problems: list[Problem]) -> Any:
    """Return the one document in `source`. Faults that leave it readable go to `problems`."""
    try:
        return _Composer(source, file, problems).document()
    except yaml.reader.ReaderError as error:
        line = source.count(b"\n", 0, error.position) + 1
        message = f"this is not UTF-8 text ({error.reason}); save the file as UTF-8"
        raise BadInput(Problem(file, line, message)) from None
    except yaml.MarkedYAMLError as error:
        raise BadInput(_explain(error, source, file)) from None


def scalar(text: str) -> Any:
    """Return the value of unquoted text. `on`, `no` and `1:30` stay text; `010` is ten."""
    text = text.replace("\xa0", " ").strip()
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    if _INTEGER.fullmatch(text):
        return int(text)
    return float(text) if _REAL.fullmatch(text) else text


def dump(data: Any) -> str:
    """Return YAML that reads back as `data`, both here and in YAML 1.1 readers."""
    return yaml.dump(
        data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, default_flow_style=None, width=96
    )


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)

    def text(self, text: str) -> yaml.ScalarNode:
        style = None if scalar(text) == text and not _CURLY_QUOTED.fullmatch(text) else "'"
        style = style if text.replace("\n", "").isprintable() else '"'  # the style that escapes
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _Dumper.text)


class _Composer:
    def __init__(self, source: bytes, file: str | None, problems: list[Problem]) -> None:
        self.next: Any = yaml.CBaseLoader(source).get_event
        self.file = file
        self.problems = problems
        self.anchors: dict[str, tuple[Any, int, int]] = {}
        """Each anchor's value, and the values and depth that an alias to it adds."""
        self.count = 0
        self.deepest = 0

    def document(self) -> Any:
        found = None
        self.next()
        while isinstance(self.next(), yaml.DocumentStartEvent):
            event = self.next()
            value = self.value(event, 0)
            if found is not None and value is not None:
                raise self.refuse(event, "a second document starts here; remove the '---' above")
            found = value if found is None else found
            self.next()
        return found

    def value(self, event: Any, depth: int) -> Any:
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise self.refuse(event, f"no '&{event.anchor}' is complete above; define it first")
            value, count, height = self.anchors[event.anchor]
            self.grow(event, count, depth + height)
            return value
        before, deepest, self.deepest = self.count, self.deepest, 0
        self.grow(event, 1, depth)
        if event.tag not in (None, "tag:yaml.org,2002:str"):
            raise self.refuse(event, f"tags such as '{event.tag}' are not read; remove or quote it")
        if isinstance(event, yaml.ScalarEvent):
            value = self.scalar(event)
        elif isinstance(event, yaml.MappingStartEvent):
            value = self.mapping(depth + 1)
        else:
            value = Sequence()
            while not isinstance(item := self.next(), yaml.SequenceEndEvent):
                value.append(self.value(item, depth + 1))
                value.places.append(self.place(item, item))
        if event.anchor:
            self.anchors[event.anchor] = value, self.count - before, self.deepest - depth
        self.deepest = max(deepest, self.deepest)
        return value

    def scalar(self, event: Any) -> Any:
        event.value = normalize("NFC", event.value)
        if event.style or event.tag:
            return event.value
        if _CURLY_QUOTED.fullmatch(event.value):
            message = "these are a word processor's curly quotes; use straight ones, or none"
            self.problems.append(self.place(event).problem(message))
            return event.value[1:-1]
        return scalar(event.value)

    def mapping(self, depth: int) -> Mapping:
        mapping, inherited = Mapping(), []
        while not isinstance(key := self.next(), yaml.MappingEndEvent):
            if not isinstance(key, yaml.ScalarEvent):
                raise self.refuse(key, "a key must be a word; remove the brackets, or quote it")
            if "\xa0" in key.value and not key.style:
                raise self.refuse(key, _NO_BREAK)
            key.value = normalize("NFC", key.value)
            event = self.next()
            value, place = self.value(event, depth), self.place(key, event)
            if key.value == "<<" and not key.style:
                inherited += value if isinstance(value, list) else [value]
                if not all(isinstance(parent, Mapping) for parent in inherited):
                    raise self.refuse(key, "'<<' merges mappings only; give it '*anchor'")
            elif key.value in mapping:
                first = mapping.places[key.value].line
                message = f"duplicate key '{key.value}', first on line {first}; keep one of them"
                self.problems.append(place.problem(message))
            else:
                mapping.put(key.value, value, place)
        for parent in inherited:
            for name in parent:
                if name not in mapping:
                    mapping.put(name, parent[name], parent.places[name])
        return mapping

    def grow(self, event: Any, count: int, depth: int) -> None:
        self.count += count
        self.deepest = max(self.deepest, depth)
        if self.count > MAX_VALUES:
            raise self.refuse(
                event, f"more than {MAX_VALUES:,} values, with aliases expanded; split the file"
            )
        if depth > MAX_DEPTH:
            raise self.refuse(event, f"nested more than {MAX_DEPTH} levels deep; flatten it")

    def place(self, start: Any, value: Any = None) -> Place:
        text = getattr(value, "value", None)
        return Place(self.file, (value if text else start).start_mark.line + 1, text)

    def refuse(self, event: Any, message: str) -> BadInput:
        return BadInput(self.place(event).problem(message))


def _explain(error: yaml.MarkedYAMLError, source: bytes, file: str | None) -> Problem:
    what = error.problem or "this is not YAML"
    mark = error.problem_mark
    # An unclosed bracket or quote is noticed lines later, but is mended where it opens.
    if any(word in (error.context or "") for word in ("flow", "quoted", "simple key")):
        mark = error.context_mark or mark
    line = mark.line if mark else 0
    lines = source.splitlines()
    noticed = error.problem_mark.line if error.problem_mark else line
    # A key that was not seen as one is noticed at the next, past any blank lines and comments.
    above = (n for n in reversed(range(min(line, len(lines)))) if re.match(rb"\s*[^\s#]", lines[n]))
    for number in (noticed, line, next(above, line)):
        for sight, message in _SIGHTS.items():
            if 0 <= number < len(lines) and re.match(sight, lines[number]):
                return Problem(file, number + 1, message)
    bare = re.fullmatch(rb"[ -]*(\w+)\s*", lines[line - 1]) if 0 < line < len(lines) else None
    if bare and "mapping values" in what and _indent(lines[line]) > _indent(lines[line - 1]):
        return Problem(file, line, f"what follows is indented under '{bare[1].decode()}'; add ':'")
    if "expected key" in what and re.match(rb" *- ", b"".join(lines[line : line + 1])):
        fix = f"{_INDENT}; a list cannot stand beside keys, but only under one, such as 'children:'"
        return Problem(file, line + 1, f"not valid YAML: {what}; {fix}")
    fix = next((fix for sign, fix in _FIXES.items() if sign in what), _INDENT)
    return Problem(file, min(line + 1, len(lines)), f"not valid YAML: {what}; {fix}")


def _indent(line: bytes) -> int:
    return len(line) - len(line.lstrip())
