import os
import sys
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

sys.path.append(str(Path(__file__).resolve().parents[2] / "benchmarks" / "console"))

import browsing

expect.set_options(timeout=1000 * browsing.PATIENCE_S)


@pytest.fixture
def console(tmp_path):
    """Start a command, and open its console. A page that breaks or calls out fails the test."""
    if not browsing.CHROMIUM:
        reason = "there is no `chromium` on the PATH"
        pytest.fail(reason) if os.environ.get("CI") else pytest.skip(reason)
    faults, processes = [], []

    def open_(*arguments, camera=None):
        process = stack.enter_context(browsing.ontogeny(tmp_path, *arguments))
        processes.append(process)
        page = stack.enter_context(browsing.chromium(camera)).new_page(viewport=browsing.LAPTOP)
        page.set_default_timeout(1000 * browsing.PATIENCE_S)
        own = urlsplit(process.link).netloc

        def note_address(request):
            address = urlsplit(request.url)
            if address.scheme not in ("data", "blob") and address.netloc != own:
                faults.append(f"a request to {request.url}")

        def note_message(message):
            # The browser reports each refusal, and each try at a console that has closed.
            network = "Failed to load resource" in message.text or "WebSocket" in message.text
            if message.type == "error" and (not network or "404" in message.text):
                faults.append(message.text)

        page.on("request", note_address)
        page.on("websocket", note_address)
        page.on("console", note_message)
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("dialog", lambda dialog: (faults.append("a script ran"), dialog.dismiss()))
        page.goto(process.link)
        page.wait_for_selector("[data-known=true]")
        page.process = process
        page.press_button = lambda name: page.get_by_role("button", name=name, exact=True).click()
        page.open_tab = lambda name: page.get_by_role("tab", name=name).click()
        return page

    with ExitStack() as stack:
        yield open_
    assert not faults
    for process in processes:
        assert "Traceback" not in process.said(), process.said()


@pytest.fixture
def awake(console):
    """The console of the shipped graduate, idling in a scene."""

    def open_(scene="two_cubes", *more, **options):
        play = "play", "idle", "--brain", "graduate", "--scene", scene, "--out", "run"
        return console(*play, "--console", *more, **options)

    return open_
