"""Editing a tree in the page, in a real browser."""

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.slow
HOSTILE = "<img src=x onerror=alert(1)>&é"
GOOD = f"""root:
  sequence:
    - rest
    - wait: {{seconds: 500, name: "{HOSTILE}"}}
"""


def write(page, text):
    page.locator(".cm-content").click()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.insert_text(text)


def test_a_broken_edit_leaves_the_old_tree_running_and_a_mended_one_is_swapped_in(awake):
    page = awake()
    page.open_tab("Author")
    expect(page.locator(".cm-content")).to_contain_text("gaze_about")
    expect(page.locator(".drawing svg")).to_contain_text("gaze_about")

    write(page, GOOD.replace("rest", "rets"))
    expect(page.locator(".problem")).to_contain_text("line 3")
    expect(page.locator(".problem")).to_contain_text("did you mean 'rest'?")
    expect(page.locator(".cm-line.broken")).to_have_text("    - rets")
    page.press_button("Swap in")
    expect(page.locator(".q-notification")).to_contain_text("Not sent")
    expect(page.locator(".nodes .running")).to_contain_text("gaze_about")

    write(page, GOOD)
    expect(page.locator(".sound")).to_be_visible()
    expect(page.locator(".drawing svg")).to_contain_text(HOSTILE)
    page.press_button("Swap in")
    expect(page.locator(".nodes .leaf.running .name")).to_have_text(HOSTILE)

    page.reload()
    expect(page.locator(".cm-content")).to_contain_text(HOSTILE)
    page.press_button("Stop")
    expect(page.get_by_text("This console has closed")).to_be_visible()
    with page.expect_download() as download:
        page.press_button("Download")
    assert download.value.suggested_filename == "idle.yaml"
    assert download.value.path().read_text("utf-8") == GOOD


def test_a_tree_that_is_run_once_gives_its_outcome_and_the_robot_goes_back(awake):
    page = awake()
    page.open_tab("Author")
    page.press_button("Full speed")
    page.press_button("Open")
    page.get_by_text("stack", exact=True).click()
    expect(page.locator(".drawing svg")).to_contain_text("servo_grasp")
    page.press_button("Run once")
    expect(page.locator("p.sent")).to_have_attribute("data-state", "done")

    write(page, "root: {foveate: {target: yellow}}")
    expect(page.locator(".drawing svg")).to_contain_text("yellow")
    page.press_button("Run once")
    expect(page.locator("p.sent")).to_contain_text("no yellow toy")
    expect(page.locator(".nodes")).to_contain_text("gaze_about")
