"""Between our expressions and BehaviorTree.CPP's scripting language, where both can say it."""

import ast
import re
from typing import Any

from ontogeny.agent.authoring.btcpp.dialect import Inexpressible
from ontogeny.behaviours.engine.expressions import Expression

_SYMBOLS: dict[type, str] = {
    **{ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.And: "&&", ast.Or: "||"},
    **{ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="},
    **{ast.Not: "!", ast.USub: "-"},
}
_TOKEN = re.compile(r"""'[^']*'|"[^"]*"|&&|\|\||!(?!=)|~|0[xX]\w+|\d[\w.]*|@?[^\W\d]\w*""")
# Python's `~` binds as tightly as `!` does, which `not` does not.
_WORDS = {"&&": " and ", "||": " or ", "!": "~", "~": "?", "true": "true", "false": "false"}
_ASSIGNMENT = re.compile(r"\s*@?(\w+)\s*(:=|[-+*/]?=(?!=))(.+)", re.DOTALL)
_STATEMENT = re.compile(r"""(?:'[^']*'|"[^"]*"|[^;])+""")
_MARK = "v_"


def to_script(value: Any) -> str:
    """Return the code for a literal or an Expression."""
    if isinstance(value, Expression):
        return _code(value.syntax, top=True)
    return _code(ast.Constant(value))


def _code(node: ast.AST, top: bool = False) -> str:
    match node:
        case ast.Constant(bool(value)):
            return str(value).lower()
        case ast.Constant(int() | float() as number):
            return repr(number)
        case ast.Constant(str(text)) if text.isascii() and text.isprintable() and "'" not in text:
            return f"'{text}'"
        case ast.Name(name) if name not in ("null", "pi") and name.isascii():
            return Expression.spelling(name).removeprefix("$")
        case ast.UnaryOp(op, operand) if type(op) in _SYMBOLS:
            inner = _code(operand)
            return _SYMBOLS[type(op)] + (f"({inner})" if inner[0] in "-!" else inner)
        case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]) if type(op) in _SYMBOLS:
            code = f"{_code(left)} {_SYMBOLS[type(op)]} {_code(right)}"
        case ast.BoolOp(op, values):
            code = f" {_SYMBOLS[type(op)]} ".join(map(_code, values))
        case _:
            raise Inexpressible
    return code if top else f"({code})"


class _Negations(ast.NodeTransformer):
    def visit_Invert(self, node: ast.Invert) -> ast.Not:
        return ast.Not()


def from_script(code: str) -> str:
    """Return our spelling of one expression."""

    def token(match: re.Match[str]) -> str:
        word = match[0]
        if word[0] in "'\"":
            return word.replace("\\", "\\\\")  # Their text has no escapes.
        return _WORDS.get(word, word if word[0].isdigit() else _MARK + word.removeprefix("@"))

    try:
        source = _TOKEN.sub(token, " ".join(code.splitlines())).strip().rstrip(";")
        text = ast.unparse(_Negations().visit(ast.parse(source, mode="eval")))
        text = _TOKEN.sub(lambda m: m[0].replace(_MARK, "$", m[0].startswith(_MARK)), text)
        Expression(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise Inexpressible from None
    return text


def assignments_in(code: str) -> tuple[str, dict[str, Any]]:
    """Return the kind and parameters that do what a script does: one `set`, or several."""
    sets: list[dict[str, Any]] = []
    for statement in filter(str.strip, _STATEMENT.findall(code)):
        match = _ASSIGNMENT.fullmatch(statement)
        if not match:
            raise Inexpressible
        name, operator, right = match.groups()
        text = from_script(right if operator in (":=", "=") else f"{name} {operator[0]} ({right})")
        key = "$name" if name == "name" else name
        if not sets or key in sets[-1]:
            sets.append({})
        sets[-1][key] = _as_value(text)
    if not sets:
        raise Inexpressible
    return ("sequence", {"children": [{"set": s} for s in sets]}) if sets[1:] else ("set", sets[0])


def _as_value(text: str) -> Any:
    """Return the YAML value for code that may have no variable in it."""
    expression = Expression(text)
    if expression.variables:
        return text
    try:
        value = expression.value(lambda name: None)
    except (ArithmeticError, TypeError):
        raise Inexpressible from None
    return value.replace("$", "$$") if isinstance(value, str) else value
