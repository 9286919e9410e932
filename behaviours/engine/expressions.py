"""The safe expression language: arithmetic, comparisons and logic over `$variables`."""

import ast
import math
import operator
import re
from collections.abc import Callable
from typing import Any

import simpleeval

from ontogeny.hardware.documents import suggest

Read = Callable[[str], Any]
MAX_LENGTH = 2000
MAX_NESTING = 60
MAX_ITEMS = 100_000

VARIABLE = re.compile(r"\$([^\W\d]\w*)")
_QUOTED_OR_VARIABLE = re.compile(rf"""'[^']*'|"[^"]*"|{VARIABLE.pattern}""")
_PREFIX = "variable_"
CONSTANTS = {"true": True, "false": False, "null": None, "pi": math.pi}
FUNCTIONS: dict[str, Callable[..., Any]] = {
    "abs": abs,
    "min": min,
    "max": max,
    "len": len,
    "sum": math.fsum,
    "round": lambda number, digits=None: round(number, digits and max(-308, digits)),
    "sqrt": math.sqrt,
    "distance": math.dist,
    "int": int,
    "float": float,
    "str": str,
    "range": lambda *bounds: list(range(*bounds)[: MAX_ITEMS + 1]),
    "defined": lambda value: value is not None,
}


def truth(value: Any) -> bool:
    """People write `loud: no` and `lamp: off`. Those stay text, but are false to a test."""
    return bool(value) and not (isinstance(value, str) and value.lower() in ("no", "off", "false"))


def _untrue(value: Any) -> bool:
    return not truth(value)


def _on_numbers(apply: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    """Refuse `'ab' * 3` and `'%9d' % 1`, which are mistakes here, and can fill the memory."""

    def checked(left: Any, right: Any) -> Any:
        if isinstance(left, str | list | tuple) or isinstance(right, str | list | tuple):
            raise TypeError("this arithmetic needs numbers")
        return apply(left, right)

    return checked


_OPERATORS: dict[type, Callable[..., Any]] = {
    kind: apply
    for kind, apply in simpleeval.DEFAULT_OPERATORS.items()
    if kind not in (ast.LShift, ast.RShift, ast.BitAnd, ast.BitOr, ast.BitXor, ast.Invert)
} | {ast.Pow: math.pow, ast.Mult: _on_numbers(operator.mul), ast.Mod: _on_numbers(operator.mod)}
_OPERATORS[ast.Not] = _untrue
_SYNTAX = (
    *_OPERATORS,
    *(ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.And, ast.Or, ast.Compare, ast.IfExp, ast.Call),
    *(ast.Name, ast.Load, ast.Constant, ast.List, ast.Subscript, ast.Slice, ast.Attribute),
)
_SLIPS = {
    r"&&": "write 'and'",
    r"\|\|": "write 'or'",
    r"!(?!=)": "write 'not'",
    r"=[<>]": "write '<=' or '>='",
    r"(?<![=!<>])=(?!=)": "compare with '=='",
    r"\$\{": "write $name with no braces",
    r"\$(?![^\W\d])": "write '$$' for a dollar sign",
}


class Unset(Exception):
    """A variable was read before anything wrote it."""


class Formula:
    """A value that is worked out from the blackboard each time that it is read."""

    variables: tuple[str, ...]

    def value(self, read: Read) -> Any:
        raise NotImplementedError


class Expression(Formula):
    def __init__(self, text: str) -> None:
        """Raise ValueError, with the fix, if `text` is not an expression."""
        if len(text) > MAX_LENGTH:
            raise ValueError(f"an expression has at most {MAX_LENGTH} characters; split it")
        self.text = text = " ".join(text.strip().splitlines())
        names = [name for name in _QUOTED_OR_VARIABLE.findall(text) if name]
        self.variables = tuple(dict.fromkeys(names))
        self.is_variable = bool(VARIABLE.fullmatch(text))
        source = _QUOTED_OR_VARIABLE.sub(lambda m: _PREFIX + m[1] if m[1] else m[0], text)
        try:
            self.syntax = ast.parse(source, mode="eval").body
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            fix = next(
                (fix for slip, fix in _SLIPS.items() if re.search(slip, text)),
                "write one such as $count < 3 and $toy == 'red'",
            )
            raise ValueError(f"'{text}' is not an expression; {fix}") from None
        self._inspect(self.syntax, 0)

    @staticmethod
    def spelling(name: str) -> str:
        """Return a name in `syntax` as it was written."""
        return f"${name.removeprefix(_PREFIX)}" if name.startswith(_PREFIX) else name

    def _inspect(self, node: ast.AST, depth: int) -> None:
        if depth > MAX_NESTING:
            raise ValueError(f"an expression nests at most {MAX_NESTING} deep; split it")
        odd = isinstance(node, ast.Constant) and not isinstance(
            node.value, str | int | float | None
        )
        if odd or not isinstance(node, _SYNTAX) or getattr(node, "attr", "").startswith("_"):
            raise ValueError(
                f"'{self.text}' is not allowed; use arithmetic, comparisons, and, or, not, "
                "[lists] and $name.key"
            )
        inside = list(ast.iter_child_nodes(node))
        if isinstance(node, ast.Call):
            name = self.spelling(ast.unparse(node.func))
            if name not in FUNCTIONS:
                raise ValueError(f"unknown function '{name}'; {suggest(name, FUNCTIONS)}")
            inside.remove(node.func)
        elif isinstance(node, ast.Name) and node.id not in CONSTANTS:
            word = self.spelling(node.id)
            if not word.startswith("$") or word[1:] not in self.variables:
                raise ValueError(
                    f"'{word}' means nothing in '{self.text}'; "
                    f"write ${word} for a variable, or '{word}' in quotes for text"
                )
        for child in inside:
            self._inspect(child, depth + 1)

    def value(self, read: Read) -> Any:
        if self.is_variable:
            return read(self.variables[0])
        return _Evaluator(read).eval(self.text, self.syntax)


class _Evaluator(simpleeval.EvalWithCompoundTypes):  # type: ignore[misc]
    def __init__(self, read: Read) -> None:
        def lookup(node: ast.Name) -> Any:
            return CONSTANTS[node.id] if node.id in CONSTANTS else read(node.id[len(_PREFIX) :])

        super().__init__(_OPERATORS, dict(FUNCTIONS), lookup)

    def _eval_attribute(self, node: ast.Attribute) -> Any:
        """`$toy.colour` looks in a mapping. No Python attribute is ever reached."""
        return self._eval(node.value)[node.attr]

    def _eval_boolop(self, node: ast.BoolOp) -> Any:
        for part in node.values:
            if truth(value := self._eval(part)) == isinstance(node.op, ast.Or):
                break
        return value

    def _eval_ifexp(self, node: ast.IfExp) -> Any:
        return self._eval(node.body if truth(self._eval(node.test)) else node.orelse)

    def _eval_call(self, node: Any) -> Any:
        try:
            return super()._eval_call(node)
        except Unset:
            if node.func.id == "defined":
                return False
            raise


class Template(Formula):
    """Text in which each `$name` is replaced by its value."""

    def __init__(self, text: str) -> None:
        self._parts = text.split("$$")
        self.variables = tuple(name for part in self._parts for name in VARIABLE.findall(part))

    def value(self, read: Read) -> str:
        return "$".join(VARIABLE.sub(lambda m: str(read(m[1])), part) for part in self._parts)


class Collection(Formula):
    """A list or mapping with formulas among its items."""

    def __init__(self, items: list[Any] | dict[str, Any]) -> None:
        self.items = items
        inside = items.values() if isinstance(items, dict) else items
        self.variables = tuple(name for item in inside for name in variables_of(item))

    def value(self, read: Read) -> Any:
        if isinstance(self.items, dict):
            return {key: value_of(item, read) for key, item in self.items.items()}
        return [value_of(item, read) for item in self.items]


def formula(written: Any) -> Any:
    """Return a Formula if a written value mentions a `$variable`, and else the value itself."""
    if isinstance(written, str):
        is_text = not re.search(r"\$[{\w]", re.sub(r"\$[$\d]", "", written))
        return written.replace("$$", "$") if is_text else Expression(written)
    if isinstance(written, dict):
        mapping = {key: formula(item) for key, item in written.items()}
        return Collection(mapping) if _any_formula(mapping.values()) else mapping
    if isinstance(written, list):
        items = [formula(item) for item in written]
        return Collection(items) if _any_formula(items) else items
    return written


def value_of(item: Any, read: Read) -> Any:
    return item.value(read) if isinstance(item, Formula) else item


def variables_of(item: Any) -> tuple[str, ...]:
    return item.variables if isinstance(item, Formula) else ()


def check_size(value: Any) -> None:
    """Refuse a value that a loop has grown without bound."""
    pending, items = [(value, 0)], 0
    while pending:
        item, depth = pending.pop()
        items += 1 + (len(item) // 100 if isinstance(item, str) else 0)
        if items > MAX_ITEMS or depth > 400:
            raise OverflowError(f"the value is too deep, or has more than {MAX_ITEMS:,} items")
        if isinstance(item, int) and item.bit_length() > 1023:
            raise OverflowError("the number is too large")
        if isinstance(item, dict | list):
            inside = item.values() if isinstance(item, dict) else item
            pending += [(each, depth + 1) for each in inside]


def _any_formula(items: Any) -> bool:
    return any(isinstance(item, Formula) for item in items)
