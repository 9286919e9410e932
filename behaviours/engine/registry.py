"""The kinds of node that a tree may use: ours, and those of plugins."""

import hashlib
import importlib
import inspect
import pkgutil
import sys
import traceback
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from py_trees.behaviour import Behaviour

from ontogeny.behaviours.engine.adapter import adapt
from ontogeny.behaviours.engine.blueprint import TreeFile
from ontogeny.behaviours.engine.leaf import Leaf
from ontogeny.behaviours.engine.node import Node
from ontogeny.behaviours.engine.slips import slips
from ontogeny.hardware.documents import BadInput, Problem

ENTRY_POINTS = "ontogeny.plugins"
FLOW, ROBOT = "ontogeny.behaviours.flow", "ontogeny.behaviours.leaves"
Plugin = str | Path | ModuleType | type[Behaviour]


class Registry:
    """Kinds by name. A plugin's kind replaces ours of the same name.

    Each plugin is a Python file, a module or one class. Installed packages add theirs under the
    entry-point group `ontogeny.plugins`.
    """

    def __init__(self, plugins: Plugin | Iterable[Plugin] | None = None) -> None:
        self.modules: list[ModuleType] = []
        self.files: list[Path] = []
        """The plugins that were given as files."""
        self.parsed: dict[Path, TreeFile] = {}
        self.added: dict[str, type[Node]] = {}
        for plugin in dict.fromkeys([*_installed(), *_listed(plugins)]):
            if isinstance(plugin, type):
                self._add(plugin)
                continue
            module = plugin if isinstance(plugin, ModuleType) else _import_file(Path(plugin))
            self.modules.append(module)
            self.files += [] if isinstance(plugin, ModuleType) else [Path(plugin)]
            for behaviour in _behaviours(module):
                self._add(behaviour)

    def _add(self, behaviour: type[Behaviour]) -> None:
        if issubclass(behaviour, Leaf) and (problems := list(slips(behaviour))):
            raise BadInput(problems)
        node_class = behaviour if issubclass(behaviour, Node) else adapt(behaviour)
        if (other := self.added.setdefault(node_class.kind, node_class)) is not node_class:
            files = (getattr(sys.modules[c.__module__], "__file__", "") for c in (other, behaviour))
            raise BadInput(f"{' and '.join(files)} both define '{other.kind}'; rename one")

    def find(self, kind: str) -> type[Node] | None:
        """The robot's behaviours are imported only once a tree asks for something else."""
        return self.added.get(kind) or shipped(FLOW).get(kind) or shipped(ROBOT).get(kind)

    def kinds(self) -> dict[str, type[Node]]:
        return shipped(FLOW) | shipped(ROBOT) | self.added


def _listed(plugins: Any) -> list[Plugin]:
    given: Any = [plugins] if isinstance(plugins, str | Path | ModuleType | type) else plugins or ()
    return [Path(each).resolve() if isinstance(each, str | Path) else each for each in given]


@cache
def shipped(package: str) -> dict[str, type[Node]]:
    modules = pkgutil.iter_modules(importlib.import_module(package).__path__, f"{package}.")
    return {
        behaviour.kind: behaviour
        for module in modules
        for behaviour in _behaviours(importlib.import_module(module.name))
        if issubclass(behaviour, Node)
    }


def _behaviours(module: ModuleType) -> Iterator[type[Behaviour]]:
    """Yield the behaviours that a module defines, or lists in its `__all__`."""
    for name, value in vars(module).items():
        if (
            isinstance(value, type)
            and issubclass(value, Behaviour)
            and (value.__module__ == module.__name__ or name in getattr(module, "__all__", ()))
            and not (name.startswith("_") or getattr(value, "abstract", False))
            and not inspect.isabstract(value)
        ):
            yield value


def _installed() -> Iterator[Plugin]:
    from importlib.metadata import entry_points

    for entry in entry_points(group=ENTRY_POINTS):
        try:
            yield entry.load()
        except Exception as error:
            raise BadInput(
                f"the installed plugin '{entry.name}' ({entry.value}) raised {error!r}; "
                "mend or uninstall it"
            ) from error


def _import_file(path: Path) -> ModuleType:
    if not path.is_file():
        raise BadInput(f"there is no plugin '{path}'; give the path of a Python file")
    name = f"ontogeny_plugin_{hashlib.sha256(bytes(path)).hexdigest()[:12]}"
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(path)
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))  # So that it can import the files beside it.
    try:
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
    except Exception as error:
        del sys.modules[name]
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == str(path)]
        line = lines[-1] if lines else getattr(error, "lineno", None)
        message = f"the plugin raised {type(error).__name__}: {error}"
        raise BadInput(Problem(str(path), line, message)) from error
    return module
