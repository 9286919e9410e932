"""`ontogeny init`: a small project that runs, for a person to change."""

import json
from pathlib import Path

from ontogeny.agent.authoring.schema import schema
from ontogeny.behaviours.engine.registry import Registry
from ontogeny.hardware.documents import BadInput

_TEMPLATE = Path(__file__).with_name("project")
NEXT_STEPS = """\
  ontogeny check . --plugin my_behaviours.py
  ontogeny play trees/survey.yaml --plugin my_behaviours.py --brain graduate
  ontogeny play trees/survey.yaml --plugin my_behaviours.py --expect tests/survey.yaml
  ontogeny run curricula/mine.yaml --plugin my_behaviours.py"""


def start_project(folder: Path) -> list[Path]:
    """Write the project, and return its files. Nothing is ever overwritten."""
    # A template's `.txt` keeps Python and Markdown from being taken for part of this package.
    texts = {
        Path(file.relative_to(_TEMPLATE).as_posix().removesuffix(".txt")): file.read_text("utf-8")
        for file in sorted(_TEMPLATE.rglob("*.*"))
    }
    texts[Path("README.md")] = texts[Path("README.md")].format(next_steps=NEXT_STEPS)
    texts[Path(".gitignore")] = "runs/\n__pycache__/\n"
    texts[Path("tree.schema.json")] = ""
    if taken := [file.as_posix() for file in texts if (folder / file).exists()]:
        raise BadInput(f"{folder} already has {', '.join(taken)}; name a new folder")
    for file, text in texts.items():
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        (folder / file).write_text(text, encoding="utf-8")
    kinds = schema("tree", Registry([folder / "my_behaviours.py"]))
    (folder / "tree.schema.json").write_text(json.dumps(kinds), encoding="utf-8")
    return list(texts)
