"""BehaviorTree.CPP XML files, read with their lines and within limits."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from xml.parsers import expat

from ontogeny.agent.authoring.btcpp.dialect import ROLES
from ontogeny.behaviours.engine.blueprint import MAX_DEPTH, MAX_NODES, TOO_LARGE
from ontogeny.hardware.documents import BadInput, Place, suggest
from ontogeny.hardware.documents.files import read_bytes


@dataclass(eq=False)
class Element:
    tag: str
    attributes: dict[str, str]
    place: Place
    children: list[Element] = field(default_factory=list)
    text: str = ""

    @property
    def id(self) -> str:
        """What kind of node it is, whether written `<Open/>` or `<Action ID="Open"/>`."""
        return self.attributes.get("ID", self.tag) if self.tag in ROLES.values() else self.tag

    @property
    def ports(self) -> dict[str, str]:
        return {
            key: value
            for key, value in self.attributes.items()
            if key not in ("ID", "name") and not key.startswith("_")
        }

    def walk(self) -> Iterator[Element]:
        pending = [self]
        while pending:
            yield (element := pending.pop())
            pending += reversed(element.children)

    def refuse(self, message: str) -> BadInput:
        return BadInput(self.place.problem(message))


@dataclass
class Project:
    """A file and all that it includes."""

    trees: dict[str, Element] = field(default_factory=dict)
    models: dict[str, Element] = field(default_factory=dict)
    tree_models: dict[str, Element] = field(default_factory=dict)
    main: str = ""


def read_project(path: Path) -> Project:
    project, files = Project(), [path.resolve()]
    roots = [_parse(path)]
    for root in roots:
        for element in root.children:
            if element.tag == "BehaviorTree":
                name = element.attributes.get("ID", "main")
                if project.trees.setdefault(name, element) is not element:
                    raise element.refuse(f"two trees are called '{name}'; rename one")
            elif element.tag == "TreeNodesModel":
                for model in element.children:
                    table = project.tree_models if model.tag == "SubTree" else project.models
                    table[model.attributes.get("ID", "")] = model
            elif element.tag == "include":
                other = Path(element.place.file or "").parent / element.attributes.get("path", "")
                if not other.is_file():
                    raise element.refuse(f"there is no file '{other}'; give its path from this one")
                if other.resolve() not in files:
                    files.append(other.resolve())
                    roots.append(_parse(other))
            else:
                fix = suggest(element.tag, ("BehaviorTree", "TreeNodesModel", "include"))
                raise element.refuse(f"<{element.tag}> cannot stand under <root>; {fix}")
    if not project.trees:
        raise roots[0].refuse("there is no <BehaviorTree> here; add one")
    called = {
        node.attributes.get("ID")
        for tree in project.trees.values()
        for node in tree.walk()
        if node.tag == "SubTree"
    }
    uncalled = next(
        (name for name in project.trees if name not in called), next(iter(project.trees))
    )
    project.main = roots[0].attributes.get("main_tree_to_execute", uncalled)
    if project.main not in project.trees:
        fix = suggest(project.main, project.trees)
        raise roots[0].refuse(f"there is no tree '{project.main}' to execute; {fix}")
    return project


def _parse(path: Path) -> Element:
    parser = expat.ParserCreate()
    opened = [Element("", {}, Place(str(path), 1))]
    count = 0

    def refuse(message: str) -> BadInput:
        return BadInput(Place(str(path), parser.CurrentLineNumber).problem(message))

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal count
        count += 1
        if count > 2 * MAX_NODES or len(opened) > MAX_DEPTH + 2:
            raise refuse(TOO_LARGE)
        element = Element(tag, attributes, Place(str(path), parser.CurrentLineNumber))
        opened[-1].children.append(element)
        opened.append(element)

    def text(characters: str) -> None:
        if opened[-1].tag.endswith("_port"):
            opened[-1].text += characters

    def entity(*_: object) -> None:
        raise refuse("entities are not read; write their text in place")

    parser.buffer_text = True
    parser.StartElementHandler = start
    parser.EndElementHandler = lambda tag: opened.pop()
    parser.CharacterDataHandler = text
    parser.EntityDeclHandler = entity
    try:
        parser.Parse(read_bytes(path), True)
    except (expat.ExpatError, LookupError, ValueError) as error:
        what = expat.ErrorString(parser.ErrorCode) or error
        fix = "close each tag, write < and & in values as &lt; and &amp;, and save as UTF-8"
        raise refuse(f"not valid XML: {what}; {fix}") from None
    root = opened[0].children[0]
    if root.tag != "root":
        raise root.refuse(f"this is not BehaviorTree.CPP XML, which opens <root>, not <{root.tag}>")
    return root
