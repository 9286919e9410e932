"""Trees to BehaviorTree.CPP v4 XML, which Groot2 edits, and back."""

from dataclasses import dataclass
from pathlib import Path

from ontogeny.agent.authoring.btcpp.elements import read_project
from ontogeny.agent.authoring.btcpp.exporting import Exporter
from ontogeny.agent.authoring.btcpp.importing import Importer
from ontogeny.behaviours.engine.reader import read_tree
from ontogeny.behaviours.engine.registry import Registry
from ontogeny.hardware.documents import BadInput, Problem, dump

_XML, _YAML = (".xml", ".btproj"), (".yaml", ".yml")


@dataclass(frozen=True)
class Converted:
    files: list[Path]
    placeholders: list[str]
    warnings: list[Problem]
    """Each place where the result does not do just what the original did."""


def convert(file: str, out: Path, registry: Registry, force: bool = False) -> Converted:
    from_xml = Path(file).suffix.lower() in _XML
    endings = _YAML if from_xml else _XML[:1]
    if out.suffix.lower() not in endings:
        raise BadInput(f"{file} converts to a {endings[0]} file; end --out with that")
    if not from_xml:
        exporter = Exporter(read_tree(file, registry), registry)
        _write({out: exporter.xml()})
        return Converted([out], [], exporter.warnings)

    importer = Importer(read_project(Path(file)), registry, out)
    texts = {draft.path: dump(draft.document()) for draft in importer.drafts.values()}
    for path, text in texts.items():
        if path != out and not force and path.exists() and path.read_bytes() != text.encode():
            raise BadInput(f"a subtree would overwrite {path}; move that, or add --force")
    _write(texts)
    try:
        read_tree(out, registry)
    except BadInput as error:
        importer.warnings += error.problems
    return Converted(list(texts), list(importer.foreigners.declarations), importer.warnings)


def _write(texts: dict[Path, str]) -> None:
    for path, text in texts.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8", newline="\n")
