import base64
import io
import re
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
from PIL import Image

from ontogeny.agent.report.films import webp
from ontogeny.agent.report.page import scores

PRACTISE = ("--plugin", "plugin.py", "--set", "stages.first.tree=trees/practise.yaml")


class Page(HTMLParser):
    def __init__(self, run):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(Path(run, "report.html").read_text("utf-8"))
        self.text = " ".join(self.text.split())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    def all(self, name):
        return [attributes for tag, attributes in self.tags if tag == name]


def test_the_report_has_a_bar_for_each_trial_a_curve_for_each_measure_and_no_links_out(cli, write):
    result = cli("run", "two.yaml", *PRACTISE, "--out", "run", "--json").json
    page = Page("run")
    assert "The robot graduated" in page.text
    bars = [bar for bar in page.all("i") if "title" in bar]
    assert len(bars) == sum(stage["trials"] + stage["probes"] for stage in result["stages"])
    assert bars[0]["title"].startswith("trial 1: missed by") and "miss" in bars[0]["class"]
    assert len(page.all("svg")) == 3
    links = [v for _, tag in page.tags for k, v in tag.items() if k.endswith(("src", "href"))]
    assert links and all(link.startswith(("#", "data:")) for link in links)


def test_the_report_of_a_run_that_fell_short_opens_with_the_reason(cli, write):
    cli("run", "two.yaml", "--set", "stages.first.tree=trees/fail.yaml", "--out", "run")
    opening = Page("run").text.partition("Timeline")[0]
    assert "fell short in first" in opening and "0.8 below the 0.8 asked" in opening
    assert "(100 times): the toy slipped" in opening


def test_peoples_text_stays_text(cli, write):
    hostile = "<script>$x^$</script>[/red] é日本"
    write("trees/odd.yaml", "root: {report: {measure: '<b>m</b>', value: 1}}")
    write(
        "odd.yaml",
        f"""
        stages:
          "{hostile}":
            description: "{hostile}"
            tree: trees/odd.yaml
            pass: {{"<b>m</b>": {{at_most: 2}}}}
        """,
    )
    assert hostile in cli("run", "odd.yaml", "--out", "run").err
    cli("demote", "run", hostile, "--why", '"><script>')
    cli("run", "run", "--resume")
    page = Page("run")
    assert not page.all("script") and hostile in page.text and "<b>m</b>" in page.text


def test_the_report_can_be_written_again(cli, write):
    cli("run", "two.yaml", "--out", "run")
    before = Path("run/report.html").read_bytes()
    Path("run/report.html").unlink()
    assert cli("report", "run").status == 0 and Path("run/report.html").read_bytes() == before


def test_own_scores_are_set_beside_the_referees():
    def trial(believed, true, own, actual):
        referee = {"success": true, "error_mm": actual}
        return {"success": believed, "measures": {"error_mm": own}, "referee": referee}

    unjudged = {"success": True, "measures": {"error_mm": 99}, "referee": None}
    found = scores([trial(True, True, 1, 2), trial(True, False, 3, 30), unjudged])
    assert (found["trials"], found["own"], found["referee"], found["agreed"]) == (2, 2, 1, 1)
    assert found["measures"] == [("error_mm", 2, 16)]


def test_an_animation_keeps_every_frame():
    frames = [np.full((30, 80, 3), 60 * shade, np.uint8) for shade in range(4)]
    animation = Image.open(io.BytesIO(webp(frames, width=40, fps=10)))
    assert (animation.n_frames, animation.size) == (4, (40, 15))


def test_a_robots_report_shows_what_it_saw_and_the_referees_scores(cli, tmp_path):
    short = ("--set", "stages.foveation.budget.trials=2")
    assert cli("run", *short, "--out", tmp_path / "run").status == 1
    page = Page(tmp_path / "run")
    assert re.search(r"beside the referee's.*foveation ?2", page.text)
    (sight,) = page.all("img")
    pixels = np.array(Image.open(io.BytesIO(base64.b64decode(sight["src"].partition(",")[2]))))
    assert pixels.shape == (240, 644, 3) and pixels.std() > 10
