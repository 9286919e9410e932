"""The tutorial, followed to the letter, and the project that it starts from."""

import re
import runpy
import shlex
from pathlib import Path

import pytest

from ontogeny.agent.authoring.starter import NEXT_STEPS
from ontogeny.agent.runs.reader import Log

BLOCK = re.compile(r"(?:Save as `(.+?)`:\n\n)?```(\w+)\n(.*?)```", re.DOTALL)


@pytest.mark.slow
def test_the_tutorial_leads_from_init_to_a_pushing_stage(cli, write, repository, monkeypatch):
    for file, language, text in BLOCK.findall((repository / "docs/tutorial.md").read_text()):
        if language != "console":
            write(file, text)
            continue
        for step in text.split("$ ")[1:]:
            line, *printed = step.splitlines()
            program, *arguments = shlex.split(line, comments=True)
            if program == "cd":
                monkeypatch.chdir(*arguments)
                continue
            result = cli(*arguments)
            assert result.status == ("# exits with 1" in line), (line, result)
            assert all(words in result.out + result.err for words in printed), (line, result)

    with Log("runs/pusher") as log:
        verdicts = [trial["referee"] for trial in log.trials() if trial["stage"] == "push"]
    assert not verdicts[0]["success"]
    assert all(verdict["success"] for verdict in verdicts[-5:])


@pytest.mark.slow
def test_everything_that_init_suggests_works(cli, monkeypatch):
    assert cli("init", "my robot é").status == 0
    monkeypatch.chdir("my robot é")
    for line in NEXT_STEPS.splitlines():
        arguments = shlex.split(line)[1:]
        result = cli(*arguments, *["--no-films"] * (arguments[0] == "run"))
        assert result.status == 0, (line, result)
    tests = runpy.run_path(str(Path("tests/test_survey.py").resolve()))
    assert [test() for name, test in tests.items() if name.startswith("test_")] == [None, None]


def test_init_overwrites_nothing(cli, write):
    mine = write("project/trees/survey.yaml", "mine")
    result = cli("init", "project")
    assert result.status == 2
    assert "trees/survey.yaml" in result.err
    assert mine.read_text() == "mine"
    assert not Path("project/README.md").exists()
