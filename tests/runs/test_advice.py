"""A refusal says what to do next, and what it says works."""

import re

import pytest

from ontogeny.agent.runs.reader import Log
from ontogeny.hardware.documents import BadInput


def test_the_command_that_a_promotion_suggests_resumes_the_run(raise_, cli):
    raise_("run", "--until", "first")
    command = re.search("`ontogeny (.*)`", cli("promote", "run", "second").out)[1]
    assert cli(*command.split()).status == 0


def test_resuming_is_suggested_only_for_a_run_that_can_be_resumed(play, raise_, cli):
    play("root: succeed", out="played")
    raise_("raised")
    refusals = [cli("play", "tree.yaml", "--out", out) for out in ("played", "raised")]
    assert [(each.status, "--resume" in each.err) for each in refusals] == [(2, False), (2, True)]


def test_a_folder_of_runs_is_answered_with_its_newest(play, cli):
    run = play("root: succeed", out="runs/a")
    assert f"the newest in it is {run}" in cli("log", "summary", "runs").err


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("SELECT * FROM nodez", "cannot be run: no such table: nodez"),
        ("SELEC 1", "cannot be run: .*syntax error"),
        ("DELETE FROM nodes", "cannot change a log"),
    ],
)
def test_a_mistaken_query_is_not_blamed_on_the_log(play, sql, message):
    with Log(play("root: succeed")) as log, pytest.raises(BadInput, match=message):
        log.query(sql)
