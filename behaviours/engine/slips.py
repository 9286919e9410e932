"""Mistakes in a person's own leaf that Python would let pass, or show only when it is ticked."""

import ast
import inspect
import textwrap
from collections.abc import Iterator
from types import FunctionType

from ontogeny.behaviours.engine.leaf import Leaf
from ontogeny.hardware.documents import Problem


def slips(leaf: type[Leaf]) -> Iterator[Problem]:
    for function in filter(inspect.isfunction, vars(leaf).values()):
        for line, name in _discarded_calls(function):
            if inspect.isgeneratorfunction(getattr(leaf, name, None)):
                message = f"self.{name}(...) does nothing alone; put 'yield from' before it"
                yield Problem(inspect.getfile(inspect.unwrap(function)), line, message)
    if leaf.run is Leaf.run and leaf.tick is Leaf.tick and leaf.update is not Leaf.update:
        code = leaf.update.__code__
        message = f"{leaf.__name__} is a Leaf, whose work goes in run(); rename update()"
        yield Problem(code.co_filename, code.co_firstlineno, message)


def _discarded_calls(function: FunctionType) -> Iterator[tuple[int, str]]:
    """Yield the line and the method of each statement that is just `self.method(...)`."""
    try:
        lines, first = inspect.getsourcelines(function)
        body = ast.parse(textwrap.dedent("".join(lines)))
    except (OSError, SyntaxError):  # typed at a prompt, or with text that defies dedenting
        return
    for statement in ast.walk(body):
        match statement:
            case ast.Expr(ast.Call(ast.Attribute(ast.Name("self"), name))):
                yield first + statement.lineno - 1, name
