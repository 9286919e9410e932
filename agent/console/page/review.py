"""What is wrong with a tree that is being edited, as the robot would find it; and its diagram."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from ontogeny.agent.authoring import suspicions
from ontogeny.agent.authoring.drawing import as_svg
from ontogeny.agent.authoring.vocabulary import Vocabulary
from ontogeny.agent.live.confinement import Confined, check_tree
from ontogeny.agent.live.requests import MAX_TREE_CHARACTERS
from ontogeny.agent.runs.manifest import read_manifest
from ontogeny.behaviours.engine.blueprint import TreeFile
from ontogeny.behaviours.engine.context import Context
from ontogeny.behaviours.engine.fakes import Fakes
from ontogeny.behaviours.engine.registry import Registry
from ontogeny.behaviours.engine.tree import Tree
from ontogeny.behaviours.library import FOLDER, Library
from ontogeny.hardware.documents import BadInput, Problem

MOST_DRAWN = 1000
"""Nodes in a diagram."""


@dataclass(frozen=True)
class Review:
    problems: list[Problem]
    """Each has a line only if that is a line of the text itself."""
    loads: bool
    """Whether the robot would take it. If so, its problems are only suspicions."""
    diagram: str = ""


def review(run: Path, text: str, beside: Path | None, registry: Registry) -> Review:
    if len(text) > MAX_TREE_CHARACTERS:
        message = f"over {MAX_TREE_CHARACTERS:,} characters; move parts of it into subtrees"
        return Review([Problem(None, None, message)], loads=False)
    manifest = read_manifest(run)
    confined = Confined(manifest, text, beside)
    try:
        file = check_tree(run, text, beside, registry)
        with confined.entered():
            doubts = suspicions.problems(file, Vocabulary(registry))
            doubts += _missing_gestures(file, Path(manifest.directory))
            tree = Tree("edited", file, Context(), registry, {}, Fakes({}))
    except BadInput as error:
        return Review([_placed(each, confined.file) for each in error.problems], loads=False)
    for node in tree.nodes:
        if node.blueprint.included:
            node.children = []  # the diagram is of this text, and not of the files that it names
    tree.reindex()
    diagram = as_svg(tree) if len(tree.nodes) <= MOST_DRAWN else ""
    return Review([_placed(each, confined.file) for each in doubts], True, diagram)


def _missing_gestures(file: TreeFile, home: Path) -> Iterator[Problem]:
    for node in file.root.walk():
        name = node.inputs.get("gesture")
        if node.kind == "perform" and isinstance(name, str) and "library" not in node.inputs:
            try:
                Library(home / FOLDER).load(name)
            except BadInput as error:
                why = str(error).replace(str(home / FOLDER), FOLDER)
                yield node.place_of("gesture").problem(why)


def _placed(problem: Problem, own: Path) -> Problem:
    if problem.file in (None, own.name, str(own)):
        return replace(problem, file=None)
    return Problem(None, None, str(problem))
