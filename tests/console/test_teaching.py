"""Teaching through the page, in a real browser."""

import json

import av
import numpy as np
import pytest
from playwright.sync_api import expect

from ontogeny.agent.runs.reader import Log
from ontogeny.agent.runs.scenery import SceneryReader
from ontogeny.hardware.sim.scenery import Puppet

pytestmark = pytest.mark.slow
HOSTILE = "<img src=x onerror=alert(1)>'\"&{{7*7}}"


def world_at(run, tick=None):
    with Log(run) as log:
        robot, scenery = SceneryReader(log).at(log.span[-1] if tick is None else tick)
    puppet = Puppet(robot)
    puppet.take(scenery)
    return puppet.world


def red_is_on_blue(world):
    apart = world.toy_centre("red") - world.toy_centre("blue")
    return np.linalg.norm(apart[:2]) < 0.015 and 0.03 < apart[2] < 0.05


def middle_of(page, toy):
    box = page.locator(f"[data-toy={toy}]").bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def begin_showing(page, button="Start showing"):
    page.open_tab("Teach")
    page.press_button(button)
    expect(page.get_by_role("button", name="Done")).to_be_enabled()
    for toy in ("red", "blue"):
        expect(page.locator(f"[data-toy={toy}]")).to_be_visible()


def name_it(page, name):
    page.get_by_role("dialog").get_by_label("Name").fill(name)
    page.keyboard.press("Enter")


def stop(page):
    page.press_button("Stop")
    page.process.wait(180)


def test_a_task_shown_by_dragging_is_replayed_kept_and_opened_in_the_editor(awake, tmp_path):
    page = awake()
    begin_showing(page)
    page.locator("[data-toy=red]").hover()
    page.mouse.down()
    page.mouse.move(*middle_of(page, "blue"), steps=8)
    expect(page.locator(".ghost")).to_have_text("red on blue")
    page.mouse.up()
    page.press_button("Done")

    lesson = page.locator(".lesson")
    expect(lesson).to_contain_text("put it on blue")
    expect(lesson).to_have_attribute("data-state", "done")
    page.press_button("Keep")
    name_it(page, "../pile")
    expect(page.get_by_role("dialog")).to_contain_text("cannot name")
    name_it(page, "pile")
    expect(lesson).to_contain_text("Kept as tasks/pile.yaml")
    assert "Put red on blue" in (tmp_path / "tasks" / "pile.yaml").read_text("utf-8")
    page.press_button("Edit its tree")
    expect(page.locator(".cm-content")).to_contain_text("Put red on blue")
    stop(page)

    # The robot, and not the mouse, made the last pile: it held red, after the toys lay apart again.
    with Log(tmp_path / "run") as log:
        grasps = [row for row in log.rows("nodes") if row["node"].endswith("servo_grasp")]
    assert grasps[-1]["status"] in ("success", "idle")
    assert not red_is_on_blue(world_at(tmp_path / "run", grasps[0]["tick"]))
    assert red_is_on_blue(world_at(tmp_path / "run"))


def test_a_task_can_be_shown_with_the_keyboard_and_retaken(awake):
    page = awake()
    begin_showing(page)
    page.press_button("Done")
    expect(page.locator(".lesson")).to_have_attribute("data-state", "failed")

    begin_showing(page, "Retake")
    red = page.locator("[data-toy=red]")
    red.press("Enter")
    (x, y), ghost = middle_of(page, "blue"), page.locator(".ghost")
    for _ in range(40):
        if ghost.inner_text() == "red on blue":
            break
        box = ghost.bounding_box()
        across, down = x - box["x"] - box["width"] / 2, y - box["y"] - box["height"] / 2
        sideways = abs(across) > 2 * abs(down)
        red.press(
            ["ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight"][
                2 * sideways + ((across if sideways else down) > 0)
            ]
        )
    red.press("Enter")
    page.press_button("Done")
    expect(page.locator(".lesson")).to_have_count(1)
    expect(page.locator(".lesson")).to_contain_text("put it on blue")


@pytest.fixture
def signer(shared_data, tmp_path):
    """A real clip as a webcam. Each frame is shown thrice, so a busy machine still follows it."""
    file = tmp_path / "camera.mjpeg"
    with av.open(shared_data / "video" / "asl_bird.mkv") as clip, file.open("wb") as out:
        for frame in clip.decode(video=0):
            for _ in range(3):
                frame.to_image().save(out, "JPEG")
    return file


def test_a_gesture_is_mirrored_from_the_camera_recorded_and_kept(awake, signer, models, tmp_path):
    page = awake("two_cubes", "--models", models, camera=signer)
    page.open_tab("Teach")
    page.press_button("Start camera")
    expect(page.locator("#webcam")).to_contain_text("Following your right arm")
    assert int(page.locator("#webcam canvas").get_attribute("data-joints")) >= 6
    expect(page.get_by_role("status").first).to_contain_text("Being taught")

    page.get_by_label("The gesture's name").fill("bird")
    page.press_button("Record")
    page.wait_for_function("parseInt(webcam.innerText.split('Recording, ')[1]) >= 12")
    page.press_button("Finish")
    lesson = page.locator(".lesson", has_text="bird")
    expect(lesson).to_contain_text("A gesture of")
    page.press_button("Turn it off")
    expect(lesson).to_have_attribute("data-state", "done")
    page.press_button("Keep")
    expect(lesson).to_contain_text("Kept as gestures/bird.yaml")
    stop(page)

    assert (tmp_path / "gestures" / "bird.yaml").is_file()
    with Log(tmp_path / "run") as log:
        # The mirroring that gave way to the gesture may play again after it.
        sent = next(e["details"] for e in log.events("inbox") if e["details"]["kind"] == "gesture")
        own = [e for e in log.events("demonstration") if e["details"]["id"] == sent["id"]]
        ticks = {e["details"]["state"]: e["tick"] for e in own}
        done = log.arrays(first=ticks["playing"], last=ticks["done"])
    elbow = done["joints"][:, list(done["joint_names"]).index("elbow")]
    assert np.ptp(elbow) > 0.5


def test_files_are_understood_or_refused_with_their_names_as_text(awake, shared_data, tmp_path):
    page = awake()
    page.open_tab("Teach")
    expect(page.get_by_text("Nothing has been shown yet")).to_be_visible()
    page.press_button("Full speed")

    def choose(name, content, button="Choose a file"):
        with page.expect_file_chooser() as chooser:
            page.press_button(button)
        chooser.value.set_files({"name": name, "mimeType": "text/plain", "buffer": content})

    choose("notes.docx", b"words")
    expect(page.locator(".q-notification")).to_contain_text("notes.docx was not taken")
    choose("wave.bvh", b"HIERARCHY\nROOT")
    lesson = page.locator(".lesson")
    expect(lesson).to_have_attribute("data-state", "failed")
    expect(lesson.locator(".because")).to_contain_text("wave.bvh")

    choose("wave.bvh", (shared_data / "mocap" / "fair1_wave_hello.bvh").read_bytes(), "Retake")
    expect(lesson.first).to_have_attribute("data-state", "done")
    expect(lesson).to_have_count(1)
    page.press_button("Rename")
    name_it(page, HOSTILE)
    expect(lesson.get_by_role("heading")).to_have_text(HOSTILE)

    page.press_button("Keep")
    name_it(page, "hello")
    expect(lesson).to_contain_text("Kept as")
    page.press_button("Play again")
    expect(lesson).to_have_count(2)
    expect(lesson.first).to_have_attribute("data-state", "done")
    lesson.last.get_by_role("button", name="Discard").click()
    assert (tmp_path / "gestures" / "hello.yaml").is_file()
    page.press_button("Delete")
    expect(lesson).to_have_count(1)
    assert not (tmp_path / "gestures" / "hello.yaml").exists()


def test_a_tasks_video_goes_with_the_side_and_width_that_were_given(awake):
    page = awake()
    page.open_tab("Teach")
    expect(page.locator("#side")).to_be_hidden()
    page.get_by_label("What the file shows").select_option("task")
    page.get_by_label("Where the demonstrator is").select_option("left")
    page.get_by_label("What the picture spans").fill("0.6")
    video = {"name": "a.mp4", "mimeType": "video/mp4", "buffer": b"\0\0\0\x18ftypisom"}
    with page.expect_response("**/api/demonstrations?*") as answer:
        page.set_input_files("#file", video)
    assert answer.value.ok
    assert "as=task&side=left&width=0.6" in answer.value.url


def test_a_file_dropped_on_a_newborn_waits_and_says_why(console, shared_data):
    page = console("run", "--out", "run", "--no-films", "--console")
    expect(page.locator(".step.learning")).to_contain_text("foveation")
    motion = (shared_data / "mocap" / "fair1_wave_hello.bvh").read_text("utf-8")
    files = page.evaluate_handle(
        f"() => {{ const held = new DataTransfer(); "
        f"held.items.add(new File([{json.dumps(motion)}], 'wave.bvh')); return held; }}"
    )
    page.dispatch_event("#world", "drop", {"dataTransfer": files})
    expect(page.locator(".lesson")).to_have_attribute("data-state", "waiting")
    expect(page.locator(".lesson .because")).to_contain_text("gesture")

    page.press_button("Rename")
    expect(page.get_by_role("dialog")).to_be_visible()
    stop(page)  # which no dialog may cover
