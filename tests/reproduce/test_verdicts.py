import json

import pytest

from ontogeny.agent.experiments.reproduce.catalogue import FIGURES
from ontogeny.agent.experiments.reproduce.figures import findings as f
from ontogeny.agent.experiments.reproduce.figures.measured import Measured
from ontogeny.agent.experiments.reproduce.report import Comparison
from ontogeny.agent.experiments.results import Results, RunResult


def robots(*values):
    return dict(enumerate(values))


@pytest.mark.parametrize(
    ("values", "verdict", "because"),
    [
        ((24, 25, 26), "agrees", ""),
        ((4, 5, 6), "disagrees", "ours is lower"),
        ((44, 45, 46), "disagrees", "ours is higher"),
        ((19, 21, 23), "undecided", "the interval crosses 20"),
        ((25, 26), "undecided", "no interval: too few robots, or all alike"),
    ],
)
def test_a_number_is_judged_by_its_whole_interval(values, verdict, because):
    assert f.within(f.summary(robots(*values)), 20, 30) == (verdict, because)


def test_an_order_is_judged_robot_by_robot():
    small, large, mixed = robots(1, 50, 900), robots(3, 52.1, 902.2), robots(3, 49, 901)
    pairs = (large, small), (small, large), (mixed, small), (large, {})
    verdicts = [f.exceeds("", "", "", *pair).verdict for pair in pairs]
    assert verdicts == ["agrees", "disagrees", "undecided", "undecided"]


@pytest.mark.parametrize(
    ("count", "of", "holds"),
    [
        (8, 8, {"always", "mostly"}),
        (7, 8, {"mostly"}),
        (4, 8, set()),
        (1, 8, {"seldom"}),
        (0, 0, set()),
    ],
)
def test_a_claim_about_trials_is_judged_by_their_count(count, of, holds):
    def agrees(times):
        return f.happens("", "", "", f.Share(count, of), None, times).verdict == "agrees"

    assert set(filter(agrees, ["always", "mostly", "seldom"])) == holds


def results(out, runs):
    index = {"conditions": [{"name": name} for name in dict.fromkeys(r.condition for r in runs)]}
    return Results(out, index | {"seeds": [0, 1, 2]}, runs, 60.0, set())


@pytest.mark.parametrize(("error", "verdict"), [(0.03, "agrees"), (0.003, "disagrees")])
def test_the_report_says_what_the_runs_numbers_say(tmp_path, error, verdict):
    def run(seed):
        value = error * (1 + seed / 50)
        cell = "static_map", "minimum_order", 0, None, None, "error_rad", value, ""
        return RunResult("fig2", seed, cells=[cell])

    comparison = Comparison(results(tmp_path, [run(seed) for seed in range(3)]))
    first = comparison.as_json()[0]
    assert first["verdict"] == verdict and first["reproduced"]["value"] == pytest.approx(
        1.02 * error
    )
    comparison.write()
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert (">disagrees</span>" in page) == (verdict == "disagrees")


def test_runs_that_all_failed_decide_nothing_and_are_named(tmp_path):
    runs = [RunResult(name, 0, "failed", "<b>it fell</b>") for name in FIGURES]
    comparison = Comparison(results(tmp_path, runs))
    assert set(comparison.verdicts) == {"undecided"} and "7 of 7 runs failed" in comparison.headline
    assert json.loads(json.dumps(comparison.as_json())) == comparison.as_json()
    comparison.write()
    assert "&lt;b&gt;it fell" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_a_lost_trial_is_counted_but_gives_no_time(tmp_path):
    trials = [(1, 10), (0, 100), (1, 20)]
    cells = [
        ("p", "g", trial, None, None, measure, value, "")
        for trial, values in enumerate(trials)
        for measure, value in zip(("kept", "time"), values, strict=True)
    ]
    got = Measured(results(tmp_path, [RunResult("fig4", 7, cells=cells)]), "fig4", "p")
    assert got.seeds("g", "time", given="kept") == {7: 15} and got.share("g", "kept") == f.Share(
        2, 3
    )


def test_the_text_fits_a_windows_pipe(tmp_path):
    text = Comparison(results(tmp_path, [RunResult(name, 0) for name in FIGURES])).as_text()
    assert text.encode("cp1252").decode("cp1252") == text
