"""From a name in the settings to a method, ours or a plugin's."""

import inspect
from collections.abc import Iterable
from importlib import import_module
from types import ModuleType

from ontogeny.behaviours.methods import kinds
from ontogeny.behaviours.methods.kinds import Method
from ontogeny.behaviours.methods.settings import Choice
from ontogeny.hardware.documents import BadInput, Place, suggest
from ontogeny.hardware.documents.validation import validate
from ontogeny.hardware.extras import require

_SHIPPED = {"reach": "reaching", "servo": "servoing", "mimic": "mimicry"}
_NOWHERE = Place(None, None)


def chosen(
    role: str, choice: Choice, plugins: Iterable[ModuleType] = (), place: Place = _NOWHERE
) -> Method:
    """Return the method that a choice names, with its settings. A plugin's replaces ours."""
    modules = [kinds, *plugins]
    if choice.method != "chain":
        modules.insert(0, import_module(f"{__package__}.{_SHIPPED[role]}"))
    known = {
        kind.name: kind
        for module in modules
        for kind in vars(module).values()
        if isinstance(kind, type)
        and issubclass(kind, Method)
        and kind.__module__ == module.__name__
        and "name" in vars(kind)
        and kind.role == role
    }
    if not (kind := known.get(choice.method)):
        fix = suggest(choice.method, known)
        raise BadInput(place.problem(f"no {role}.method is called '{choice.method}'; {fix}"))
    if inspect.isabstract(kind):
        lacking = " and ".join(sorted(kind.__abstractmethods__))
        raise BadInput(place.problem(f"the method '{kind.name}' has no {lacking}(); define it"))
    for module in kind.needs:
        require(module, f"the method '{kind.name}'", place)
    given = choice.model_extra or {}
    for key in sorted(given.keys() - kind.model_fields.keys()):
        fix = suggest(key, kind.model_fields, "" if kind.model_fields else f"set {role}.method too")
        message = f"the {role} method '{kind.name}' has no setting '{key}'; {fix}"
        raise BadInput(place.problem(message))
    return validate(given, kind.model_validate, kind, place, role)
