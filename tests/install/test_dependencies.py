"""What pyproject.toml declares is what the code imports, and an absent extra is explained."""

import ast
import json
import sys
import tomllib
from importlib import metadata
from pathlib import Path
from types import SimpleNamespace

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from ontogeny.hardware import extras
from ontogeny.hardware.documents import BadInput, quoted

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
OPTIONAL = {name: each for name, each in PROJECT["optional-dependencies"].items() if name != "dev"}
PART_OF = {
    "pydantic-core": "pydantic",
    "pyserial": "dynamixel-sdk",
    "dask": "distributed",
    "starlette": "fastapi",
}
"""Libraries that come, in the right version, with another."""
LOADED_BY_NAME = {"pycollada", "distributed"}
"""With no import statement of ours. trimesh needs the first for .dae meshes."""
POSIX_ONLY = {"fcntl", "grp", "pty", "pwd", "resource", "termios", "tty"}


def names(requirements):
    return {canonicalize_name(Requirement(each).name) for each in requirements}


@pytest.fixture(scope="module")
def imports():
    """Each top-level module that the product imports, and the files that do."""
    found = {}
    for folder in ("agent", "behaviours", "hardware", "skills"):
        for file in (ROOT / folder).rglob("*.py"):
            for node in ast.walk(ast.parse(file.read_bytes())):
                modules = [a.name for a in node.names] if isinstance(node, ast.Import) else []
                modules += [node.module] if isinstance(node, ast.ImportFrom) else []
                for module in modules:
                    found.setdefault(module.partition(".")[0], set()).add(file.relative_to(ROOT))
    return found


def test_the_libraries_declared_are_those_imported(imports):
    providers = metadata.packages_distributions()
    libraries = imports.keys() - sys.stdlib_module_names - {"ontogeny"}
    used = {canonicalize_name(providers[module][0]) for module in libraries}
    declared = names(PROJECT["dependencies"]).union(*map(names, OPTIONAL.values()))
    assert {PART_OF.get(name, name) for name in used} | LOADED_BY_NAME == declared


def test_only_the_servo_emulator_imports_what_windows_lacks(imports):
    files = {file for module in POSIX_ONLY for file in imports.get(module, ())}
    assert {file.parent.as_posix() for file in files} == {"hardware/emulator"}


def test_each_extra_is_known_by_its_module_and_documented():
    providers, page = (
        metadata.packages_distributions(),
        (ROOT / "docs/install.md").read_text("utf-8"),
    )
    assert extras.EXTRAS.keys() == OPTIONAL.keys()
    for extra, module in extras.EXTRAS.items():
        assert names(providers[module]) <= names(OPTIONAL[extra])
        assert f"| `{extra}` |" in page


@pytest.mark.parametrize(
    ("origin", "command"),
    [
        ({"url": "file:///a/my%20caf%C3%A9", "dir_info": {}}, '"/a/my café[methods]"'),
        ({"url": "file:///a", "dir_info": {"editable": True}}, '-e "/a[methods]"'),
        ({"url": "file:///a/o.whl", "archive_info": {}}, '"/a/o.whl[methods]"'),
        ({"url": "https://x.test/o.whl"}, '"ontogeny[methods] @ https://x.test/o.whl"'),
        (
            {"url": "https://x.test/o é", "vcs_info": {"vcs": "git", "commit_id": "c0ffee"}},
            '"ontogeny[methods] @ git+https://x.test/o%20%C3%A9@c0ffee"',
        ),
        (None, '".[methods]"'),
    ],
)
def test_a_missing_extra_is_installed_from_where_this_copy_came(monkeypatch, origin, command):
    record = SimpleNamespace(read_text=lambda name: origin and json.dumps(origin))
    monkeypatch.setattr(metadata, "distributions", lambda name: [record])
    monkeypatch.setitem(sys.modules, "sklearn", None)
    with pytest.raises(BadInput) as refusal:
        extras.require("sklearn", "the method 'gp'")
    said = str(refusal.value).replace("\\", "/")
    assert said == f"the method 'gp' needs sklearn; run: pip install {command}"


@pytest.mark.parametrize(
    ("platform", "path", "typed"),
    [
        ("win32", r"runs\a-1", r"runs\a-1"),
        ("win32", r"C:\my runs\a", r'"C:\my runs\a"'),
        ("darwin", "my runs/$a", "'my runs/$a'"),
    ],
)
def test_a_suggested_command_can_be_pasted(monkeypatch, platform, path, typed):
    monkeypatch.setattr(sys, "platform", platform)
    assert quoted(path) == typed
