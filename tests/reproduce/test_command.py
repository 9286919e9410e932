import csv
import re
import sys

import pytest

from ontogeny.agent.experiments.reproduce.catalogue import FIGURES, chosen, sweep_for


def test_every_figure_has_its_condition_and_is_named_in_the_help(cli):
    assert [each.name for each in sweep_for(chosen([])).conditions] == list(FIGURES)
    assert all(name in cli("reproduce", "--help").out for name in FIGURES)


def test_names_are_taken_as_people_write_them():
    names = ["Table-1", "Fig. 2", "fig2", "fig14"]
    assert [figure.name for figure in chosen(names)] == ["fig2", "task", "table1"]


def test_an_unknown_name_lists_the_known_ones(cli, tmp_path):
    result = cli("reproduce", "fig3", "--out", tmp_path / "out")
    assert result.status == 2 and "fig2, fig4" in result.err and not (tmp_path / "out").exists()


def test_a_missing_extra_is_named_before_anything_starts(cli, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn", None)
    result = cli("reproduce", "--out", tmp_path / "out")
    assert result.status == 2 and "table1 needs sklearn" in result.err and "[methods]" in result.err
    assert not (tmp_path / "out").exists()
    assert len(sweep_for(chosen(["fig2", "fig4", "fig5", "fig7", "task"])).conditions) == 5


@pytest.mark.slow
def test_one_figure_from_birth_to_report_and_then_resumed(cli, tmp_path):
    command = "reproduce", "fig5", "--seeds", 1, "--jobs", 1, "--out", tmp_path, "--json"
    first = cli(*command)
    assert first.status == 0 and first.json["reused_jobs"] == 0
    with (tmp_path / "results.csv").open(encoding="utf-8") as file:
        wanted = "sequence", "worst_log10_condition"
        worst = [
            float(r["value"]) for r in csv.DictReader(file) if (r["group"], r["measure"]) == wanted
        ]
    assert first.json["findings"][0]["reproduced"]["value"] == pytest.approx(
        sum(worst) / len(worst)
    )
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert re.findall(r'src="(\w+):', page) == ["data"] and "undecided" in page
    again = cli(*command)
    assert again.json["reused_jobs"] and again.json["cpu_s"] == first.json["cpu_s"]
    assert again.json["findings"] == first.json["findings"]
