from pathlib import Path

import pytest

from ontogeny.agent.experiments.sweeps import SHIPPED, load_sweep
from ontogeny.hardware.documents import BadInput
from ontogeny.hardware.documents.files import shipped_folder

HEAD = "seeds: 2\ncurriculum: tiny.yaml\ndescription: A test.\n"


@pytest.mark.parametrize(
    ("text", "line", "said"),
    [
        ("conditons: {}", 4, "did you mean 'conditions'"),
        ("until: secnd", 4, "did you mean 'second'"),
        ("baseline: b\nconditions: {a: {}}", 4, "no condition 'b'"),
        ("shared: frist", 4, "did you mean 'first'"),
        ("files: [gone]", 4, "there is no 'gone'"),
        ("conditions:\n  a: {}\n  b:\n    camera.nois: 1", 7, "did you mean 'noise'"),
        ("conditions:\n  a:\n    camera:\n      noise: loud", 7, "write a number"),
        ("conditions:\n  a:\n    untill: first", 6, "did you mean 'until'"),
        ("conditions:\n  a:\n    seeds: 3", 6, "for the whole sweep"),
        ("conditions:\n  a:\n    seconds: -1", 6, "seconds"),
        ("conditions:\n  a:\n    stages.first.budget.trials: 0", 6, "budget.trials"),
        ("conditions:\n  a:\n    stages.first.tree: gone.yaml", 6, "no file 'gone.yaml'"),
        ("conditions:\n  a:\n    reach: lwrp", 6, "lwpr"),
        ("conditions:\n  a:\n    freeze: frist", 6, "did you mean 'first'"),
        ("conditions:\n  a:\n    body: dsek", 6, "did you mean 'desk'"),
        ("conditions:\n  a:\n    scene: tyos", 6, "did you mean 'toys'"),
        ("conditions:\n  a:\n    from: nowhere:first", 6, "is not a run"),
        ("conditions:\n  a:\n    protocols.drw: {}", 6, "did you mean 'draw'"),
        ("conditions:\n  a:\n    protocols.draw.shfit: 1", 6, "did you mean 'shift'"),
        ("conditions:\n  a:\n    evaluate.raech: 3", 6, "did you mean 'reach'"),
        ("conditions:\n  a:\n    evaluate: 3", 6, "mapping"),
        ("protocols: {jitter: {}}", 4, "add --plugin FILE"),
        ("conditions: [a, b]", 4, "mapping"),
        ("evaluate: {reach: 3}", 4, "needs a robot"),
        ("grid:\n  camera.noise: 3", 5, "takes a list"),
        ("grid:\n  camera.noise:\n    - 3\n    - 99", 7, "99"),
        ("grid:\n  camera.noise: [3, 3]", 5, "two conditions"),
        (f"grid: {{camera.noise: {[*range(40)]}, camera.width: {[*range(64, 99)]}}}", 4, "1,000"),
        ("brain: graduate\nevaluate: {reach: 1}", 2, "no childhood for 'curriculum'"),
        ("shared: first\nconditions:\n  a: {stages.first.budget.trials: 9}", 6, "shared infancy"),
    ],
)
def test_a_mistake_is_refused_at_its_line_before_any_run(project, cli, text, line, said):
    project("s.yaml", HEAD + text)
    result = cli("sweep", "s.yaml", "--plugin", "mine.py", "--out", "out", "--json")
    (problem,) = result.json["problems"]
    assert (result.status, problem["file"], problem["line"]) == (2, "s.yaml", line)
    assert said in problem["message"]
    assert not Path("out").exists()


def test_the_mistakes_of_all_conditions_are_reported_at_once(project):
    project("s.yaml", HEAD + "conditions:\n  a: {camera.noise: -1}\n  b: {until: never}")
    with pytest.raises(BadInput) as refusal:
        load_sweep("s.yaml")
    assert [problem.line for problem in refusal.value.problems] == [5, 6]


@pytest.mark.parametrize(
    ("written", "seeds"), [("3", [0, 1, 2]), ("[7, 2]", [7, 2]), ("{from: 4, to: 5}", [4, 5])]
)
def test_seeds_are_a_count_a_list_or_a_range(project, written, seeds):
    assert load_sweep(project("s.yaml", f"seeds: {written}\ncurriculum: tiny")).seeds == seeds


@pytest.mark.parametrize(("many", "seeds"), [(1, [12]), (4, [12, 10, 13, 14])])
def test_fewer_or_more_seeds_begin_with_the_files_so_that_runs_are_reused(project, many, seeds):
    file = project("s.yaml", "seeds: [12, 10]\ncurriculum: tiny")
    assert load_sweep(file, seeds=many).seeds == seeds


@pytest.mark.parametrize("written", ["0", "[]", "[1, 1]", "[-1]", "0-9", "true", "10000000000"])
def test_senseless_seeds_are_refused(project, written):
    with pytest.raises(BadInput, match=r"s\.yaml:1: .*seeds"):
        load_sweep(project("s.yaml", f"seeds: {written}\ncurriculum: tiny"))


def test_a_grid_is_crossed_with_the_conditions_and_has_the_last_word(project):
    text = "set: {camera: {noise: 1, width: 64}}\nconditions: {a: , b: {camera.width: 80}}\n"
    sweep = load_sweep(project("s.yaml", HEAD + text + "grid: {camera.noise: [2, 4]}"))
    assert {each.name: each.childhood.task.changes for each in sweep.conditions} == {
        f"{name}, camera.noise={noise}": {"camera.noise": noise, "camera.width": width}
        for name, width in (("a", 64), ("b", 80))
        for noise in (2, 4)
    }


def test_a_condition_changes_or_removes_a_protocol(project):
    text = "protocols: {draw: {shift: 1}}\nconditions:\n  a: {protocols.draw.dies: true}\n"
    file = project("s.yaml", HEAD + text + "  b: {protocols.draw: null}")
    a, b = load_sweep(file, ["mine.py"]).conditions
    assert a.experiments["draw"].task.parameters == {"shift": 1, "gate": "", "dies": True}
    assert not b.experiments


def test_a_physical_body_is_refused_before_its_devices_are_opened(project, cli):
    project("s.yaml", "seeds: 1\nconditions:\n  real: {body: arm.yaml}")
    project("arm.yaml", "bus: {driver: feetech, port: no-such-port}")
    result = cli("sweep", "s.yaml")
    assert result.status == 2
    assert "s.yaml:3: a sweep never moves a physical robot" in result.err


@pytest.mark.parametrize(
    "file", sorted(shipped_folder(SHIPPED).glob("*.yaml")), ids=lambda f: f.stem
)
def test_each_shipped_sweep_loads_by_name_with_seeds_enough_to_show_a_difference(file):
    sweep = load_sweep(file.stem)
    assert len(sweep.seeds) >= 6
    assert len({each.childhood.identity for each in sweep.conditions}) == len(sweep.conditions) > 1


@pytest.mark.parametrize("command", ["sweep", "check"])
@pytest.mark.parametrize("text", ["plugins: mine.py", "conditions: {a: {plugins: [mine.py]}}"])
def test_a_sweeps_file_imports_no_code_and_the_refusal_gives_the_fix(project, cli, command, text):
    project("mine.py", "open('ran', 'w').close()")
    project("s.yaml", HEAD + text)
    (problem,) = cli(command, "s.yaml", "--json").json["problems"]
    assert problem["line"] == 4
    assert "--plugin FILE" in problem["message"]
    assert not Path("ran").exists()
