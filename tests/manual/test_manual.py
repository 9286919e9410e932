"""The manual is true: its commands parse and run, its examples work, and its links resolve."""

import re
import shlex
import shutil
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path
from textwrap import indent
from urllib.parse import unquote, urlsplit

import pytest
import typer
from markdown_it import MarkdownIt

from ontogeny.agent import api
from ontogeny.agent.cli.main import app, invoke

ROOT = Path(__file__).parents[2]
PAGES = [
    path.relative_to(ROOT).as_posix()
    for pattern in ("*.md", "docs/*.md", "examples/*/README.md")
    for path in sorted(ROOT.glob(pattern))
]
FOLLOWED_ELSEWHERE = {"docs/tutorial.md", "docs/logs.md", "docs/http.md"}
"""Tests in tests/trees, tests/runs and tests/door follow these step by step."""
WORKED = [page for page in PAGES if page not in FOLLOWED_ELSEWHERE]


@dataclass
class Block:
    language: str
    text: str
    file: str | None
    """What to save it as, if the line above it ends in `NAME`: or `NAME`."""


@cache
def tokens(page):
    return MarkdownIt("commonmark").enable("table").parse((ROOT / page).read_text("utf-8"))


def spans(page, *kinds):
    return [span for token in tokens(page) for span in token.children or () if span.type in kinds]


def blocks(page, *languages):
    for index, token in enumerate(tokens(page)):
        if token.type == "fence" and token.info in languages:
            named = re.search(r"`([\w/]+\.(?:yaml|py))`:$", tokens(page)[index - 2].content)
            yield Block(token.info, token.content, named and named[1])


def commands(page):
    """Yield the arguments of each `ontogeny` line in a block, and the status that it promises."""
    for block in blocks(page, "", "sh", "bash", "console", "text", "powershell"):
        for line in block.text.replace("\\\n", " ").splitlines():
            if match := re.match(r"(?:\$ )?ontogeny (.*)", line):
                words = shlex.split(re.split(r" [|>&]", match[1])[0], comments=True)
                yield words, int("# exits with 1" in line)


def resolved(words):
    """Return the command that some words begin with, and the rest of them."""
    command = typer.main.get_command(app)
    while words and hasattr(command, "commands") and re.fullmatch("[a-z]+", words[0]):
        assert words[0] in command.commands, f"there is no command '{words[0]}'"
        command, words = command.commands[words[0]], words[1:]
    return command, words


@pytest.mark.parametrize("page", PAGES)
def test_every_command_parses(page):
    for words, _ in commands(page):
        command, arguments = resolved(words)
        if "--help" not in arguments:
            command.make_context("ontogeny " + " ".join(words), arguments)


@pytest.mark.parametrize("page", PAGES)
def test_what_the_text_mentions_exists(page):
    codes = [span.content for span in spans(page, "code_inline")]
    for code in (code for code in codes if code.startswith("ontogeny ")):
        command, rest = resolved(code.split()[1:])
        owners = [command, *getattr(command, "commands", {}).values()]
        known = {o for each in owners for p in each.params for o in (*p.opts, *p.secondary_opts)}
        assert set(re.findall(r"--[a-z-]+", " ".join(rest))) <= {*known, "--help"}, code
    text = "\n".join([*codes, *(block.text for block in blocks(page, "", "sh", "console"))])
    for script in re.findall(r"\b(?:benchmarks|examples)/[a-z0-9_/]+\.(?:py|yaml)", text):
        assert (ROOT / script).exists(), script
    for target in re.findall(r"^(?:\$ )?make ([\w-]+)", text, re.MULTILINE):
        assert f"\n{target}:" in (ROOT / "Makefile").read_text("utf-8"), target
    assert not re.search(r"pip install ['\"]?ontogeny(?!\S* @)", text), "it is not on PyPI"


def anchors(page):
    """As GitHub makes them from headings."""
    parsed = tokens(page)
    headings = [parsed[n + 1].content for n, t in enumerate(parsed) if t.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES)
def test_every_link_leads_somewhere(page):
    for span in spans(page, "link_open", "image"):
        link = urlsplit(span.attrs.get("href") or span.attrs["src"])
        if not link.scheme:
            target = (ROOT / page).parent / unquote(link.path) if link.path else ROOT / page
            assert target.exists(), link.geturl()
            assert not link.fragment or link.fragment in anchors(target), link.geturl()


@pytest.fixture
def desk(tmp_path, monkeypatch):
    """A reader's folder: the examples, and each file that the manual has them save."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "examples", "examples")
    for block in (block for page in WORKED for block in blocks(page, "yaml", "python")):
        if block.file:
            Path(block.file).parent.mkdir(parents=True, exist_ok=True)
            Path(block.file).write_text(block.text, "utf-8")
    looks = "objects: {yellow_blue_thing: &a {colours: {'#ccbb22': 1}}, black_thing: *a}"
    Path("task.looks.yaml").write_text(looks, "utf-8")  # `watch` writes it beside its tree
    return tmp_path


def settings_of(fragment):
    """Yield a block as a whole file, and then in each place where a part of a file may stand."""
    yield fragment
    for base in ("default", "toys", "baltazar"):
        yield f"extends: {base}\n{fragment}"
    yield "extends: default\nstages:\n  grasp:\n" + indent(fragment, "    ")
    yield "root:\n  sequence:\n" + indent(fragment, "    ")


def having(*languages):
    return [page for page in WORKED if any(blocks(page, *languages))]


@pytest.mark.parametrize("page", having("yaml"))
def test_every_yaml_block_passes_check(page, desk):
    def problems(text):
        Path("example.yaml").write_text(text, "utf-8")
        return api.check("example.yaml", plugins=sorted(desk.glob("*.py")))

    for block in blocks(page, "yaml"):
        assert not all(map(problems, settings_of(block.text))), problems(block.text)


@pytest.fixture(scope="session")
def infant(tmp_path_factory):
    run = tmp_path_factory.mktemp("manual") / "infant"
    assert invoke(["run", "--until", "foveation", "--no-films", "--out", str(run)]) == 0
    return run


def bring_runs(text, request):
    """Put a short run under each name by which a page speaks of one that the reader has."""
    for name in set(re.findall(r"\bRUN\b|\bruns/(?:a|robot)\b", text)):
        if not Path(name).exists():
            shutil.copytree(request.getfixturevalue("infant"), name)


@pytest.mark.slow
@pytest.mark.parametrize("page", having("python"))
def test_every_python_block_runs(page, desk, request):
    names = {"__name__": __name__}
    for block in blocks(page, "python"):
        bring_runs(block.text, request)
        exec(compile(block.text, page, "exec"), names)


COSTLY = {"run", "sweep", "reproduce"}
"""They raise robots, which tests of their own do."""
ATTENDED = {"console", "demo", "--console", "--awake", "--follow", "webcam", "--driver", "--port"}
"""They need a person, a device or a live robot."""
RECORDINGS = {"traffic.bvh": "mocap/cmu_13_26.bvh", "tin_to_tray.mp4": "tabletop/tin_to_tray.mp4"}


def runnable(page):
    """Yield the commands that need no more than the manual gives, and what earlier ones wrote."""
    given = {block.file for each in WORKED for block in blocks(each, "yaml", "python")}
    given |= {*RECORDINGS, "RUN", "runs/a"}
    for words, status in commands(page):
        written = {b for a, b in pairwise(words) if a in ("--out", "--video")}
        brains = {b for a, b in pairwise(words) if a == "--brain"}
        read = {word for word in words if re.fullmatch(r"[^=]*(/[^=]*|\.[a-z]\w+)", word)}
        absent = (read | brains) - written - given - {"graduate"}
        absent = {n for n in absent if not ((ROOT / page).parent / n).exists()}
        absent = {n for n in absent if not (n.startswith("examples/") and (ROOT / n).exists())}
        if not (words[0] in COSTLY or ATTENDED & set(words) or absent):
            given |= written
            yield words, status


@pytest.mark.slow
@pytest.mark.parametrize("page", [page for page in WORKED if any(runnable(page))])
def test_every_command_that_needs_only_the_manual_runs(page, desk, cli, request, monkeypatch):
    if page.startswith("examples/"):
        monkeypatch.chdir(Path(page).parent)
    Path("task.looks.yaml").unlink(missing_ok=True)
    for words, status in runnable(page):
        bring_runs(" ".join(words), request)
        for name in RECORDINGS.keys() & set(words):
            shutil.copy(request.getfixturevalue("shared_data") / RECORDINGS[name], name)
        if words[0] in ("evaluate", "imitate", "play") and "--brain" not in words:
            words += ["--brain", "graduate"]  # in place of the one that the reader has raised
        if words[0] == "evaluate":
            words += ["--trials", "1"]
        if words[0] == "replay":
            words += ["--from", "10", "--to", "20"]  # which the short run has
        done = cli(*words)
        assert done.status == status, (words, done.out, done.err)
