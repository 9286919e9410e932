"""A user's plain py_trees behaviour, as a leaf."""

import inspect
import typing
from typing import Any, ClassVar

from py_trees.behaviour import Behaviour
from py_trees.common import Status

from ontogeny.behaviours.engine.leaf import Leaf
from ontogeny.behaviours.engine.node import INVALID, snake_case
from ontogeny.behaviours.engine.ports import InputPort


class Adapted(Leaf):
    """Gives a plain behaviour typed inputs, a journal, and exactly one `terminate` a run."""

    abstract = True
    wraps: ClassVar[type[Behaviour]]
    behaviour: Behaviour | None = None
    _arguments: dict[str, Any] | None = None

    def run(self) -> Status:
        if self.behaviour is None or self.behaviour.status is not Status.RUNNING:
            self._construct()
        assert self.behaviour
        self.behaviour.tick_once()
        self.feedback_message = self.behaviour.feedback_message
        if self.behaviour.status is INVALID:
            raise TypeError("update() must return SUCCESS, FAILURE or RUNNING")
        return self.behaviour.status

    def _construct(self) -> None:
        """Make the behaviour at its first tick, and anew whenever its arguments have changed."""
        arguments = {key: getattr(self, port.attribute) for key, port in self.ports.items()}
        if repr(arguments) != repr(self._arguments):
            self.shutdown()
            named = "name" in (taken := inspect.signature(self.wraps).parameters) or any(
                parameter.kind is parameter.VAR_KEYWORD for parameter in taken.values()
            )
            self.behaviour = self.wraps(**arguments, **({"name": self.name} if named else {}))
            self.behaviour.setup()
            self._arguments = arguments

    def halted(self) -> None:
        if self.behaviour:
            self.behaviour.stop(INVALID)

    def shutdown(self) -> None:
        if self.behaviour:
            self.behaviour.shutdown()
        self.behaviour = self._arguments = None


def adapt(wraps: type[Behaviour]) -> type[Adapted]:
    """Return a kind of leaf whose inputs are the arguments of the behaviour's constructor."""
    try:
        hints = typing.get_type_hints(wraps.__init__)
    except NameError:  # It names types that are imported only for a type checker.
        hints = {}
    ports = {
        f"{name}_": InputPort("", parameter.default, hints.get(name, Any))
        for name, parameter in inspect.signature(wraps).parameters.items()
        if name != "name"
        and parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
    }
    acts = (wraps.initialise, wraps.terminate) != (Behaviour.initialise, Behaviour.terminate)
    body = {"wraps": wraps, "acts": acts, "kind": snake_case(wraps.__name__), **ports}
    about = {"__doc__": wraps.__doc__, "__module__": wraps.__module__}
    return type(wraps.__name__, (Adapted,), body | about)
