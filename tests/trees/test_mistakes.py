"""Mistakes that people make. Each must be found on the line marked `#!`, with its fix."""

import pytest

from ontogeny.agent import api

STAGE = "stages:\n  one:\n    tree: grasp\n"
GATE = "    pass: {success_rate: {at_least: 0.5}}\n"
MISTAKES = [
    ("root:\n  sequence:\n    - scan\n    - servo_grap: {target: red} #!", "'servo_grasp'?"),
    ("root:\n  Sequence: #!\n    - scan", "did you mean 'sequence'"),
    ("root:\n  fallback: #!\n    - scan", "did you mean 'selector'"),
    ("root:\n  retry:\n    atempts: 3 #!\n    child: scan", "did you mean 'attempts'"),
    ("root:\n  retry: #!\n    child: scan", "needs 'attempts'; add it: how many times"),
    ("root:\n  retry:\n    attempts: three #!\n    child: scan", "write a whole number"),
    ("root:\n  retry:\n    attempts: 0 #!\n    child: scan", "greater than or equal to 1"),
    ("root:\n  retry:\n    attempts: 2\n    scan: {} #!", "put it under 'child:'"),
    ("root:\n  retry:\n    attempts: 2\n    child: #!\n      - scan\n      - rest", "a 'sequence'"),
    ("root:\n  sequence:\n    - wait:\n      seconds: 2 #!", "indent it further"),
    ("root:\n  sequence:\n    - wait: 1\n      scan: #!", "its own '- '"),
    ("root:\n  sequence:\n    wait: 1 #!", "in a list, after '- '"),
    ("root:\n  sequence: #!\n", "indent a node under it"),
    ("root:\n  sequence:\n    - wait 2 #!", "write 'wait:'"),
    ("root:\n  sequence:\n    -scan #!", "a space after the '-'"),
    ("root: #!\n  - scan\n  - rest", "under 'sequence:'"),
    ("description: x\nsequence: #!\n  - scan", "write 'root:'"),
    ("input: {toy: red} #!\nroot: {foveate: $toy}", "did you mean 'inputs'"),
    ("root:\n  wait: {seconds: 2s} #!", "with no unit"),
    ("root:\n  wait:\n    seconds: 1:30 #!", "colon"),
    ("root:\n  wait:\n    seconds: 0,5 #!", "decimal point"),
    ("root:\n  wait: {seconds: 0,5} #!", "decimals with a point"),
    ("root:\n  wait: {seconds:2} #!", "write 'seconds: 2'"),
    ("root:\n  wait: {seconds: true} #!", "write a number"),
    ("root:\n  wait: {seconds: .nan} #!", "write a number"),
    ("root:\n  wait:\n    seconds: 1\n    seconds: 2 #!", "first on line 3"),
    ("root:\n  script:\n    statuses:\n      - running\n      - sucess #!", "'success'?"),
    ("inputs: {toy: red}\nroot:\n  foveate: {target: $tyo} #!", "did you mean '$toy'"),
    ("root:\n  foveate: {target: $toy} #!", "add it to 'inputs'"),
    ("inputs: {toy: red}\nroot:\n  wait: {seconds: $toy} #!", "$toy holds text"),
    ("root:\n  sequence:\n    - say: $n #!\n    - set: {n: 1}", "write it earlier"),
    ("inputs: {n: 1}\nroot:\n  condition: $n = 1 #!", "compare with '=='"),
    ("inputs: {n: 1}\nroot:\n  condition: $n > 1 && $n < 3 #!", "write 'and'"),
    ("inputs: {n: 1}\nroot:\n  condition: n > 1 #!", "write $n"),
    ("inputs: {toy: red}\nroot:\n  condition: $toy == red #!", "'red' in quotes"),
    ("inputs: {toy: red}\nroot:\n  foveate:\n    target: ${toy} #!", "no braces"),
    ("inputs: {n: 1}\nroot:\n  set: {n: n + 1} #!", "write $n"),
    ("inputs: {toy: red}\nroot:\n  say: toy #!", "write $toy"),
    ("inputs: {ok: true}\nroot:\n  while: {condition: ok, child: scan} #!", "write $ok"),
    ("root:\n  sequence:\n    name: steps\n    - scan #!", "'children:'"),
    ("root:\n  repeat:\n    times: #!\n    child: scan", "give it one"),
    ("root:\n  subtree: {file: stack, inputs: 3} #!", "write a mapping"),
    ("```yaml #!\nroot: scan\n```", "Markdown fence"),
    ("description: x\nroot:\xa0scan #!", "no-break spaces"),
    ("inputs:\n  n: {type: int} #!\nroot: scan", "did you mean 'integer'"),
    ("root:\n  parallel:\n    success: 3 #!\n    children: [scan, rest]", "write 1 to 2"),
    ("root:\n  selector:\n    - force_success: scan\n    - rest #!", "line 3 never fails"),
    ("root:\n  sequence:\n    - repeat: {child: scan}\n    - rest #!", "never succeeds"),
    ("root:\n  if:\n    condition: true\n    then: scan\n    else: rest #!", "unreachable"),
    ("root:\n  subtree: {file: mistake.yaml} #!", "form a cycle"),
    ("root:\n  foveate: {target: rde} #!", "did you mean 'red'"),
    ("root:\n  place: {on: Blue} #!", "did you mean 'blue'"),
    ("root:\n  lies: {toy: red, where: {between: [blue, gren]}} #!", "did you mean 'green'"),
    ("inputs:\n  toy: yelow #!\nroot: {reach: $toy}", "did you mean 'yellow'"),
    ("root:\n  subtree:\n    file: stack\n    inputs: {base: bleu} #!", "did you mean 'blue'"),
    ("root:\n  for_each:\n    items: [rde] #!\n    as: $t\n    child: {reach: $t}", "'red'?"),
    ("root:\n  sequence:\n  - find_objects: {names: [mug], looks: a}\n  - reach: mgu #!", "'mug'?"),
    ("inputs: {toy: red}\nroot:\n  say: I see {toy} #!", "write $toy"),
    ("placeholders: [pick]\nroot:\n  pick: {what: 1} #!", "{pick: {inputs: [what]}}"),
    ("root:\n  subtree: {file: stak} #!", "did you mean 'stack'"),
    ("root:\n  subtree:\n    file: stack\n    inputs:\n      bsae: red #!", "'base'?"),
    ("root:\n  subtree:\n    file: stack\n    toy: red #!", "inputs: {toy: ...}"),
    ("root:\n  sequence:\n\t- scan #!", "use spaces"),
    ("root:\n  sequence:\n    - wait: {seconds: 1 #!\n    - scan", "close the '{'"),
    ("root:\n  sequence:\n    - wait: 1\n   - scan #!", "line this up"),
    ("root:\n  sequence #!\n    - wait: 1", "':'"),
    ("root:\n  say: Note: done #!", "put quotes round"),
    ("root:\n  sequence:\n    - scan\n    - say: Note: done #!", "put quotes round"),
    ("root:\n  foveate: {target: \u201cred\u201d} #!", "curly quotes"),
    ("root: !!python/object/apply:os.getcwd [] #!", "tags"),
    ("extends: defualt #!\nstages: {}", "did you mean 'default'"),
    (STAGE + GATE + "    after: [tow] #!\n  two:\n    tree: grasp\n" + GATE, "'two'?"),
    (STAGE + GATE + "    budgte: {trials: 3} #!", "did you mean 'budget'"),
    (STAGE + "    pass:\n      error_mm: {atmost: 8} #!", "did you mean 'at_most'"),
    (STAGE + "    pass:\n      success_rate: {at_least: 80} #!", "0.8"),
    (STAGE + GATE + "    scene: scenes/two_cube.yaml #!", "two_cubes.yaml'?"),
    ("toys:\n  red: {shape: qube} #!", "did you mean 'cube'"),
    ("toys:\n  rde: {shape: cube} #!", "did you mean 'red'"),
    ("toys:\n  red: {size: 4} #!", "less than or equal to 0.25"),
    ("toys:\n  red:\n    at: [0.3] #!", "2 items"),
    ("toys:\n  red: {}\n  red: {shape: ball} #!", "duplicate key"),
    ("extends: toys\nevents:\n  - at: 2 #!\n    remove: red", "did you mean 'at_s'"),
    ("toy: #!\n  red: {}", "did you mean 'toys'"),
    ("extends: baltazar\ncameras:\n  left: {view_deg: wide} #!", "write a number"),
    ("cases:\n  one:\n    status: succes #!", "did you mean 'success'"),
]


@pytest.fixture
def looks(write):
    write("a.yaml", "objects:\n  mug: {colours: {'#336699': 1}}\n  line: {colours: {'#996633': 1}}")


@pytest.mark.parametrize(("text", "fix"), MISTAKES)
def test_each_mistake_gets_one_problem_with_the_right_line_and_a_fix(write, looks, text, fix):
    line = text[: text.index("#!")].count("\n") + 1
    problems = api.check(write("mistake.yaml", text.replace(" #!", "") + "\n"))
    assert [(problem.line, fix in problem.message) for problem in problems] == [(line, True)], (
        problems
    )


def test_every_problem_is_reported_at_once_across_files(cli, write):
    write("inner.yaml", "root:\n  wait: {secs: 1}")
    write(
        "outer.yaml",
        """
        root:
          seqence:
            - wait: {seconds: soon}
            - subtree: inner.yaml
            - say: $nothing
        """,
    )
    result = cli("check", "outer.yaml", "inner.yaml", "absent.yaml", "--json")
    assert result.status == 2
    assert [(each["file"], each["line"]) for each in result.json["problems"]] == [
        ("inner.yaml", 2),
        *(("outer.yaml", line) for line in (2, 3, 5)),
        ("absent.yaml", None),
    ]
    assert result.err.startswith("inner.yaml:2: unknown parameter 'secs' of 'wait'; did you mean")


def test_all_that_is_shipped_has_no_problems(repository):
    folders = ("trees", "curricula", "scenes", "hardware/bodies", "examples/exercises")
    assert api.check(*(repository / folder for folder in folders)) == []


def test_yamls_traps_give_what_was_meant(write):
    tree = """
        inputs: {on: no, small: 1e-3, ten: 010, time: 1:30, code: {type: text, default: 010}}
        root:
          sequence:
            - say: 1.10
            - if: {recheck: no, condition: true, then: {wait: 1e-3}}
        """
    outcome = api.play(write("traps.yaml", tree))
    assert outcome.variables == {
        "on": "no",
        "small": 0.001,
        "ten": 10,
        "time": "1:30",
        "code": "010",
    }
    assert (outcome.said, outcome.ticks) == (["1.10"], 2)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r", "  \n\n"])
def test_a_tree_reads_the_same_however_it_was_saved(tmp_path, encoding, ending):
    text = "---\n# a title\nroot:\n  sequence:\n  - say: olá\n...\n".replace("\n", ending)
    (tmp_path / "saved.yaml").write_bytes(text.encode(encoding))
    assert api.play(tmp_path / "saved.yaml").said == ["olá"]


def test_another_encoding_is_named(tmp_path):
    (tmp_path / "old.yaml").write_bytes("root:\n  say: olá amigo\n".encode("cp1252"))
    (problem,) = api.check(tmp_path / "old.yaml")
    assert (problem.line, "save the file as UTF-8" in problem.message) == (2, True)


def _doubling_subtrees(write):
    write("0.yaml", "root: succeed")
    for n in range(1, 40):
        write(f"{n}.yaml", f"root: {{sequence: [subtree: {n - 1}.yaml, subtree: {n - 1}.yaml]}}")
    return "root: {subtree: 39.yaml}"


def _alias_bomb(write):
    levels = [f"  a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 30)]
    return "\n".join(["inputs:", "  a0: &a0 [x]", *levels, "root: succeed"])


@pytest.mark.parametrize(
    ("make", "limit"),
    [
        (lambda write: "description: " + "x" * 5_000_000, "larger than"),
        (lambda write: "root:\n  sequence:\n" + "  - a\n" * 300_000, "values"),
        (lambda write: "root: " + "[" * 100_000, "deep"),
        (lambda write: "root: " + "{invert: [" * 120 + "fail" + "]}" * 120, "deep"),
        (lambda write: "root: &loop {sequence: [*loop]}", "define it first"),
        (lambda write: "root:\n  sequence:\n" + "  - sukseed\n" * 20_000, "stopped after"),
        (_alias_bomb, "aliases expanded"),
        (_doubling_subtrees, "at most 30,000 nodes"),
    ],
)
def test_files_past_the_limits_are_refused(write, make, limit):
    problems = api.check(write("large.yaml", make(write)))
    assert any(limit in problem.message for problem in problems), problems[:3]


def test_the_deepest_tree_allowed_runs(write):
    deep = write(
        "deep.yaml", "root: " + "{retry: {attempts: 1, child: [" * 99 + "succeed" + "]}}" * 99
    )
    assert api.check(deep) == []
    assert api.play(deep).status == "success"


@pytest.mark.parametrize(
    "root",
    [
        "{reach: mug}",
        "{sequence: [meet_objects, {reach: red_thing}, {reach: magenta_thing}]}",
        "{sequence: [{find_objects: {names: [line], looks: a.yaml}}, {reach: line}]}",
        "{say: rde}",
    ],
)
def test_a_name_that_may_have_been_taught_is_no_mistake(write, looks, root):
    assert api.check(write("taught.yaml", f"root: {root}")) == []


def test_a_tree_that_cannot_load_has_its_lesser_mistakes_reported_too(write):
    nodes = ["wait: 2s", "condition: {}", "subtree: absent", "foveate: rde", "idle", "scan"]
    text = "root:\n  sequence:\n" + "".join(f"    - {node}\n" for node in nodes)
    assert [problem.line for problem in api.check(write("many.yaml", text))] == [3, 4, 5, 6, 8]


def test_a_curriculum_is_checked_for_the_lesser_mistakes_of_its_trees(write):
    write("look.yaml", "root: {foveate: rde}")
    course = write("course.yaml", "stages: {a: {tree: look.yaml, pass: {trials: {at_least: 1}}}}")
    assert ["'red'?" in problem.message for problem in api.check(course)] == [True]


@pytest.mark.parametrize(
    ("command", "text", "fix"),
    [
        ("play", "stages: {}", "`ontogeny run`"),
        ("play", "cases: {}", "--expect"),
        ("play", "toys: {}", "--scene"),
        ("run", "root: idle", "`ontogeny play`"),
    ],
)
def test_a_file_given_to_the_wrong_command_is_sent_to_the_right_one(cli, write, command, text, fix):
    refused = cli(command, write("mine.yaml", text))
    assert (refused.status, fix in refused.err, refused.err.count("\n")) == (2, True, 1)
