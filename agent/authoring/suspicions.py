"""Mistakes that `check` finds but that do not stop a tree from loading."""

import re
from collections.abc import Iterator

from ontogeny.agent.authoring import toy_names
from ontogeny.agent.authoring.vocabulary import Vocabulary
from ontogeny.behaviours.engine.blueprint import Blueprint, TreeFile
from ontogeny.behaviours.engine.expressions import variables_of
from ontogeny.behaviours.engine.node import Ends
from ontogeny.hardware.documents import Problem

_HABITS = {Ends.NEVER: "never ends", Ends.WELL: "never fails", Ends.BADLY: "never succeeds"}


def problems(tree: TreeFile, known: Vocabulary, whole: bool = True) -> list[Problem]:
    """In a tree that could not be read `whole`, it is unknown where variables are used."""
    found: list[Problem] = []
    _outlook(tree.root, {}, found)
    for file in tree.files() if whole else ():
        found += [*_early_reads(file), *_forgotten_dollars(file)]
    return [*found, *toy_names.problems(tree), *known.slips_in_tree(tree)]


def _outlook(blueprint: Blueprint, known: dict[TreeFile, Ends], found: list[Problem]) -> Ends:
    if file := blueprint.included:
        if file not in known:
            known[file] = _outlook(file.root, known, found)
        return known[file]
    children = blueprint.children
    outlooks = [_outlook(child, known, found) for child in children]
    if not blueprint.is_sound:
        return Ends.EITHER
    ends, dead = blueprint.node_class.outlook(blueprint, outlooks)
    for index in sorted(dead):
        child = children[index]
        if child.slot == "children" and index - 1 in dead:
            continue
        culprit = index - 1 if child.slot == "children" else 0
        if index and outlooks[culprit] in _HABITS and not children[culprit].case:
            before = children[culprit]
            why = f"'{_label(before)}' on line {before.place.line} {_HABITS[outlooks[culprit]]}"
        else:
            why = f"the fixed parameters of '{_label(blueprint)}' rule it out"
        message = f"'{_label(child)}' is unreachable, because {why}; reorder, change or remove it"
        found.append(child.place.problem(message))
    return ends


def _early_reads(file: TreeFile) -> Iterator[Problem]:
    """Yield each read that comes before every write, with no loop to bring it round again."""
    written = set(file.inputs)
    pending = [file.root]
    while pending:
        blueprint = pending.pop()
        if blueprint.node_class.revisits:
            inside = [each for child in blueprint.children for each in child.walk()]
        else:
            inside = []
            pending += reversed(blueprint.children)
        for key, value in blueprint.inputs.items():
            guarded = "defined" in getattr(value, "text", "")
            for variable in variables_of(value):
                if guarded:
                    written.add(variable)
                elif variable not in written:
                    yield blueprint.place_of(key).problem(
                        f"${variable} is read before anything writes it; "
                        "write it earlier, or give it a default under 'inputs'"
                    )
            if blueprint.node_class.takes_any_key:
                written.add(blueprint.outputs[key])
        written.update(name for each in (blueprint, *inside) for name in each.outputs.values())


def _forgotten_dollars(file: TreeFile) -> Iterator[Problem]:
    """Yield each text that was surely meant to read a variable."""
    blueprints = list(file.root.walk())
    known = {*file.inputs, *(name for each in blueprints for name in each.outputs.values())}
    read = {name for each in blueprints for v in each.inputs.values() for name in variables_of(v)}
    unread = known - read - {*file.outputs}
    for blueprint in blueprints:
        for key, text in blueprint.inputs.items():
            match = isinstance(text, str) and re.fullmatch(r"(\w+)( *[+*/] *\S+| - \S+)?", text)
            if match and match[1] in (known if match[2] else unread) and key != "measure":
                fix = f"write ${text} to use the variable, or else rename the variable"
                yield blueprint.place_of(key).problem(f"'{text}' is plain text here; {fix}")
            for name in re.findall(r"\{(\w+)\}", text) if isinstance(text, str) else ():
                if name in known:
                    message = f"'{{{name}}}' is plain text here; write ${name} to use the variable"
                    yield blueprint.place_of(key).problem(message)


def _label(blueprint: Blueprint) -> str:
    return blueprint.name or blueprint.kind
