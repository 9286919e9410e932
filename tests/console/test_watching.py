"""Watching and steering a run through the page, in a real browser."""

import re
import time

import pytest
from playwright.sync_api import expect

from ontogeny.agent.runs.reader import Log

pytestmark = pytest.mark.slow
HOSTILE = "<img src=x onerror=alert(1)>&{{7*7}}"
FETCH = f"""
inputs: {{toy: yellow, motto: "{HOSTILE}"}}
root:
  sequence:
    - scan
    - reach: {{target: red}}
    - force_success: {{child: {{fail: {{name: "{HOSTILE}", reason: $motto}}}}}}
    - wait: {{seconds: 1}}
    - retry: {{attempts: 2, child: {{foveate: {{target: $toy}}}}}}
"""


def tick_of(page):
    return int(page.locator("[data-panel=clock] small").inner_text().split()[1])


def expect_tick(page, tick):
    expect(page.locator("[data-panel=clock] small")).to_have_text(f"tick {tick}")


def node(page, path):
    return page.locator(f".nodes [data-path='{path}']")


def red_in_picture(page, canvas):
    """Return how many pixels of a canvas are a toy's red."""
    return page.locator(canvas).first.evaluate(
        """(canvas) => canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height)
        .data.filter((r, i, all) => i % 4 == 0 && r > 120 && all[i + 1] < 50 && all[i + 2] < 50)
        .length"""
    )


def test_the_timeline_of_a_finished_run_leads_to_each_failure_and_its_why(cli, console, tmp_path):
    (tmp_path / "fetch.yaml").write_text(FETCH, "utf-8")
    run = tmp_path / "the run"
    cli(
        "play", tmp_path / "fetch.yaml", "--brain", "graduate", "--scene", "two_cubes", "--out", run
    )
    with Log(run) as log:
        last = log.span[-1]
        first = next(row["tick"] for row in log.rows("nodes") if row["status"] == "failure")
    page = console("console", run)
    expect(page.get_by_role("alert").first).to_contain_text("This run has ended")
    expect(page.get_by_role("button", name="Stop", exact=True)).to_be_hidden()

    page.get_by_role("slider").fill("0")
    expect_tick(page, 0)
    expect(node(page, "sequence/scan")).to_contain_text("running")
    expect(page.locator(".why")).to_have_count(0)
    page.wait_for_selector("#world canvas[data-frames]")
    assert red_in_picture(page, "#world canvas") > 100

    page.keyboard.press("]")
    expect_tick(page, first)
    expect(page.locator(".why")).to_contain_text(f"{HOSTILE}: {HOSTILE}")
    expect(page.locator(".why h2")).to_contain_text("the tree went on")
    expect(page.locator(".blackboard")).to_contain_text(HOSTILE)
    expect(page.locator(".nodes .failure")).to_contain_text(HOSTILE)

    page.press_button("only the 1 fatal")
    page.get_by_role("button", name="Next failure").click()
    expect_tick(page, last)
    expect(page.locator(".why h2")).to_contain_text("Why it failed")
    expect(page.locator(".why")).to_contain_text("there is no yellow toy in sight")
    expect(node(page, "sequence/retry/foveate")).to_contain_text("failure")
    expect(page.locator(".eye canvas").first).to_have_attribute(
        "data-marks", re.compile("blue|red")
    )

    page.get_by_role("slider").fill("0")
    expect_tick(page, 0)
    page.get_by_role("button", name="Replay the log").click()
    expect_tick(page, last)


def test_the_curriculum_and_its_curves_follow_the_timeline(cli, console, tmp_path):
    result = cli("run", "--until", "foveation", "--no-films", "--out", tmp_path / "run", "--json")
    with Log(tmp_path / "run") as log:
        third = log.trial(3)["last_tick"]
    page = console("console", "run")
    foveation, exploration = page.locator(".step").nth(0), page.locator(".step").nth(1)
    expect(foveation).to_contain_text("passed")
    expect(exploration).to_contain_text("learning")

    page.get_by_role("slider").fill(str(third))
    expect(foveation).to_contain_text("learning")
    expect(foveation).to_contain_text("(≥ 0.7)")
    expect(exploration).to_contain_text("locked")
    foveation.click()
    card = page.locator("#stage-1")
    expect(card).to_contain_text("over the last 3 trials")
    dots = card.locator("figure").first.locator("use[style*='fill: #2563c9']")
    expect(dots).to_have_count(3)
    page.press_button("End")
    expect(dots).to_have_count(result.json["stages"][0]["trials"])


def test_pause_step_breakpoint_and_stop(console, tmp_path):
    loop = "root: {repeat: {child: {sequence: [rest, wait: {seconds: 1}, scan]}}}"
    (tmp_path / "loop.yaml").write_text(loop, "utf-8")
    page = console("play", "loop.yaml", "--brain", "graduate", "--out", "run", "--console")
    page.press_button("Pause")
    expect(page.locator(".pill")).to_contain_text("Paused")
    paused = tick_of(page)
    page.press_button("Step")
    expect_tick(page, paused + 1)

    breakpoint_ = page.get_by_role("button", name="Breakpoint on wait")
    breakpoint_.click()
    expect(breakpoint_).to_have_attribute("aria-pressed", "true")
    page.press_button("Full speed")
    expect(page.get_by_role("button", name="Full speed")).to_have_attribute("aria-pressed", "true")
    page.press_button("Resume")
    expect(page.locator(".notice")).to_contain_text("repeat/sequence/wait")
    expect(node(page, "repeat/sequence/wait")).to_contain_text("running")
    halted = tick_of(page)

    page.get_by_role("slider").press("Home")
    expect_tick(page, 0)
    expect(page.locator(".notice")).to_contain_text("The robot is paused")
    page.press_button("Live")
    expect_tick(page, halted)

    page.press_button("Stop")
    page.process.wait(180)
    expect(page.get_by_text("This console has closed")).to_be_visible()
    with Log(tmp_path / "run") as log:
        assert log.span[-1] == halted
        assert log.at(halted)["nodes"][3]["since"] == halted


def test_stop_works_during_an_upload_and_with_the_pages_own_socket_down(awake):
    page = awake()
    page.route("**/api/demonstrations?*", lambda route: None)  # it never ends
    page.open_tab("Teach")
    page.set_input_files("#file", {"name": "a.mp4", "mimeType": "video/mp4", "buffer": b"0"})
    expect(page.get_by_text("Sending a.mp4")).to_be_visible()
    page.evaluate("socket.disconnect() && null")
    expect(page.get_by_text("The connection is lost")).to_be_visible()
    page.press_button("Stop")
    assert page.process.wait(180) == 0


def test_a_killed_robot_is_a_lost_connection_and_a_stop_that_fails_says_so(awake):
    page = awake()
    page.process.kill()
    expect(page.get_by_text("The connection is lost")).to_be_visible()
    page.press_button("Stop")
    expect(page.get_by_text("The stop did not get through")).to_be_visible()


def test_a_frozen_browser_does_not_hold_the_robot_up(awake, tmp_path):
    page = awake()
    expect(page.locator(".pill")).to_contain_text("Awake")
    debugger = page.context.new_cdp_session(page)
    debugger.send("Debugger.enable")
    debugger.send("Debugger.pause")
    with Log(tmp_path / "run") as log:
        goal = log.ticks + 90
        for _ in range(1800):
            if log.ticks > goal:
                break
            time.sleep(0.1)
        assert log.ticks > goal
    debugger.send("Debugger.resume")
    page.wait_for_function(f"document.querySelector('#slider').value > {goal - 1}")
