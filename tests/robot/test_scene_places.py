from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def _elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("blue", "status"),
    [
        ("{at: [0.3, 0]}", 2),
        ("{at: [0.3, 0.03], size: 0.04}", 2),
        ("{at: [0.3, 0.04], size: 0.04}", 0),
        ("{at: [0.3, 0], shape: mat}", 0),
    ],
)
def test_toys_may_touch_or_lie_on_a_mat_but_not_be_inside_each_other(cli, blue, status):
    Path("a.yaml").write_text(f"toys:\n  red: {{at: [0.3, 0], size: 0.04}}\n  blue: {blue}\n")
    result = cli("check", "a.yaml")
    assert result.status == status
    assert ("blue is inside red" in result.out + result.err) == bool(status)


@pytest.mark.parametrize(
    "scene",
    ["toys: {red: {at: [1.5, 0]}}", "toys: {red: {}}\nevents: [{move: red, to: [1.5, 0]}]"],
)
def test_a_place_off_the_table_is_refused_with_the_tables_edges(cli, scene):
    Path("a.yaml").write_text(scene)
    result = cli("evaluate", "reach", "--brain", "graduate", "--trials", 1, "--scene", "a.yaml")
    assert result.status == 2
    assert "off the table, at [1.5, 0.0]; keep x between 0.13 and 0.68" in result.err
