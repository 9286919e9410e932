"""From a name, a file or plain data to a tree that is ready to tick."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ontogeny.behaviours.engine.context import Context
from ontogeny.behaviours.engine.fakes import Fakes
from ontogeny.behaviours.engine.header import bind
from ontogeny.behaviours.engine.reader import read_tree
from ontogeny.behaviours.engine.registry import Registry
from ontogeny.behaviours.engine.tree import Tree
from ontogeny.hardware.documents import Place


def load_tree(
    source: str | Path | dict[str, Any],
    context: Context,
    registry: Registry,
    inputs: Mapping[str, Any] | None = None,
    fakes: Mapping[str, str] | None = None,
) -> Tree:
    """Return a fresh tree, or raise BadInput. The registry remembers files that it has checked."""
    file = read_tree(source, registry)
    given = dict(inputs or {})
    # A faked node writes no outputs, so the caller may supply any variable in their place.
    written = {name for each in file.root.walk() for name in each.outputs.values()} if fakes else ()
    supplied = {
        name: given.pop(name) for name in sorted({*written} & given.keys() - {*file.inputs})
    }
    variables = bind(file.inputs, given, Place(str(file.path) if file.path else None, None))
    stand_ins = Fakes(fakes or {})
    name = "document" if isinstance(source, dict) else str(source)
    tree = Tree(name, file, context, registry, variables | supplied, stand_ins)
    if not any(node.kind == "run_tree" for node in tree.nodes):
        stand_ins.insist_all_used()
    return tree
