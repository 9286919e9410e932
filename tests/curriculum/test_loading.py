from pathlib import Path

import pytest

from ontogeny.agent.curriculum.criteria import criteria_of
from ontogeny.agent.curriculum.loading import load_curriculum
from ontogeny.agent.curriculum.progress import taken_in_order
from ontogeny.agent.curriculum.school import Plan
from ontogeny.behaviours.engine.registry import Registry
from ontogeny.hardware.documents import BadInput

STACK = """\
extends: default
stages:
  stack:
    after: [grasp]
    tree: trees/stack.yaml
    scene: scenes/two_cubes.yaml
    pass:
      success_rate: {at_least: 0.8}
      error_mm: {at_most: 10}
    budget: {trials: 60}
"""
RATE, ERROR, BUDGET = "success_rate: {at_least: 0.8}", "error_mm: {at_most: 10}", "{trials: 60}"


def problems(text, folder):
    (folder / "mine.yaml").write_text(text)
    with pytest.raises(BadInput) as raised:
        load_curriculum(folder / "mine.yaml", Registry())
    return raised.value.problems


def test_the_default_curriculum_has_the_six_stages_and_their_gates():
    curriculum = load_curriculum("default", Registry())
    order = taken_in_order(curriculum)
    assert order == ["foveation", "exploration", "reach", "grasp", "gesture", "task"]
    for name, rate in (("grasp", 0.8), ("task", 0.5)):
        gate = curriculum.stages[name].gate.success_rate
        assert (gate.at_least, gate.confidence) == (rate, 0.95)
    for stage in curriculum.stages.values():
        assert stage.budget.trials >= 2 * criteria_of(stage.gate).fewest_trials()


def test_sight_sharpens_with_age_in_the_acuity_curriculum():
    plan = Plan.load("acuity", {}, Registry())
    cameras = [plan.settings(stage).camera for stage in plan.curriculum.stages.values()]
    widths, noises = [c.width for c in cameras], [c.noise for c in cameras]
    assert widths == sorted(widths) and widths[0] <= widths[-1] / 2
    assert noises == sorted(noises, reverse=True) and cameras[-1] == plan.settings().camera


def test_the_command_line_outranks_the_stage_which_outranks_the_curriculum(write):
    write(
        "mine.yaml",
        """
        extends: two.yaml
        settings: {camera: {noise: 1, width: 100}, toys.size: 0.05}
        stages: {first: {settings: {camera.noise: 2, camera.width: 200}}}
        """,
    )
    plan = Plan.load("mine.yaml", {"camera.width": 300}, Registry())
    first, second = (plan.settings(stage) for stage in plan.curriculum.stages.values())
    assert (first.toys.size, first.camera.noise, first.camera.width) == (0.05, 2, 300)
    assert second.camera.noise == 1


def test_a_tree_is_found_beside_the_file_that_names_it(write):
    write("base/base.yaml", "stages: {a: {tree: own.yaml, pass: {trials: {at_least: 1}}}}")
    write("base/own.yaml", "root: succeed")
    write("class/mine.yaml", "extends: ../base/base.yaml")
    tree = load_curriculum("class/mine.yaml", Registry()).stages["a"].tree
    assert Path(tree).is_absolute() and Path(tree).samefile("base/own.yaml")


def test_null_removes_an_inherited_stage_or_criterion(write):
    write(
        "mine.yaml",
        """
        extends: two.yaml
        stages: {second: null, first: {pass: {success_rate: null, trials: {at_least: 2}}}}
        """,
    )
    (stage,) = load_curriculum("mine.yaml", Registry()).stages.values()
    assert [criterion.name for criterion in criteria_of(stage.gate).leaves()] == ["trials"]


def test_stages_may_be_numbered(write):
    rest = "tree: trees/succeed.yaml, pass: {trials: {at_least: 1}}"
    write("mine.yaml", f"stages:\n  2: {{after: 1, {rest}}}\n  1: {{{rest}}}")
    assert taken_in_order(load_curriculum("mine.yaml", Registry())) == ["1", "2"]


@pytest.mark.parametrize(
    ("right", "wrong", "line", "fix"),
    [
        ("default", "defalt", 1, "did you mean 'default'"),
        ("[grasp]", "[grsp]", 4, "did you mean 'grasp'"),
        ("[grasp]", "grasp, reach", 4, "as a list: [grasp, reach]"),
        ("[grasp]", "[stack]", 4, "stack after stack"),
        ("after:", "requires:", 4, "choose from description, after"),
        ("stack.yaml", "stak.yaml", 5, "stack"),
        ("two_cubes", "two_cube", 6, "two_cubes"),
        ("pass:", "passes:", 7, "did you mean 'pass'"),
        (RATE, "success_rate: 0.8", 8, "write {at_least: 0.8}"),
        (RATE, "success_rate:", 8, "indent its threshold"),
        ("success_rate", "sucess_rate", 8, "did you mean 'success_rate'"),
        ("0.8", "80", 8, "write 0.8 for 80%"),
        ("0.8", "80%", 8, "percent sign"),
        ("0.8", "1.0", 8, "strictly between 0 and 1"),
        ("0.8", "0.9999", 8, "lower rate"),
        ("error_mm", "eror_mm", 9, "did you mean 'error_mm'"),
        ("at_most", "atmost", 9, "did you mean 'at_most'"),
        (ERROR, "error_mm: 10", 9, "{at_most: 10} or {at_least: 10}"),
        (ERROR, "error_mm: {at_most: 10mm}", 9, "no unit"),
        (ERROR, "error_mm: {at_most: 1, at_least: 5}", 9, "swap them"),
        (ERROR, "error_mm: {share: 0.9}", 9, "give at_most"),
        (ERROR, "any: [{trails: {at_least: 3}}]", 9, "did you mean 'trials'"),
        (ERROR, "or: [{trials: {at_least: 3}}]", 7, "write 'any'"),
        (ERROR, f"any: [{'{trials: {at_least: 3}},' * 60}]", 7, "more than 50"),
        (BUDGET, "60", 10, "{trials: 60}"),
        (BUDGET, "{trails: 60}", 10, "did you mean 'trials'"),
        (BUDGET, "{trials: 0}", 10, "greater than or equal to 1"),
        (BUDGET, "{}\n    inputs: {toi: red}", 11, "did you mean 'toy'"),
        (BUDGET, "{}\n    settings:\n      camera:\n        widht: 99", 13, "did you mean 'width'"),
        (BUDGET, "{}\n  reach: {after: [stack]}", 11, "reach after stack after grasp after reach"),
        (BUDGET, "{}\n  grsp: {budget: {trials: 5}}", 11, "did you mean 'grasp'"),
        (BUDGET, "{}\n  gestur: null", 11, "did you mean 'gesture'"),
        (BUDGET, "{}\nreview: false", 11, "{every: null}"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_mistake_gets_its_line_and_its_fix(tmp_path, right, wrong, line, fix):
    (problem,) = problems(STACK.replace(right, wrong), tmp_path)
    assert (Path(problem.file).name, problem.line) == ("mine.yaml", line)
    assert fix in problem.message


def test_every_problem_is_reported_at_once_those_of_its_trees_too(tmp_path):
    (tmp_path / "broken.yaml").write_text("root:\n  sequence: [sucseed]")
    text = STACK.replace("[grasp]", "[grsp]").replace("0.8", "80").replace("trials", "trails")
    found = problems(text.replace("trees/stack", "broken"), tmp_path)
    assert [(Path(p.file).stem, p.line) for p in found] == [
        ("broken", 2),
        ("mine", 4),
        ("mine", 8),
        ("mine", 10),
    ]


def test_a_broken_criterion_does_not_hide_a_misspelt_one(tmp_path):
    text = STACK.replace(RATE, "success_rate: 80%").replace("error_mm", "eror_mm")
    assert [problem.line for problem in problems(text, tmp_path)] == [8, 9]
