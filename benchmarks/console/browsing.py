"""A real browser on a real console, for the page's tests, its benchmark and its picture."""

import re
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
LAPTOP, DESKTOP = {"width": 1366, "height": 768}, {"width": 1920, "height": 1080}
PATIENCE_S = 150
_FLAGS = (
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
    *("--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"),
)


@contextmanager
def chromium(camera=None):
    """`camera` is a Y4M or MJPEG file, which the browser takes for a webcam."""
    flags = [*_FLAGS, *([f"--use-file-for-fake-video-capture={camera}"] if camera else [])]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=flags)
        try:
            yield browser
        finally:
            browser.close()


@contextmanager
def ontogeny(folder, *arguments):
    """Start a command that serves a console. The process has its `link`, and all it `said`."""
    said = folder / f"said-{time.monotonic_ns()}.txt"
    start = "from ontogeny.agent.cli.main import main; main()"
    command = [sys.executable, "-c", start, *map(str, arguments), "--no-browser"]
    with said.open("wb") as file:
        process = subprocess.Popen(command, cwd=folder, stdout=file, stderr=file)
    process.said = lambda: said.read_text("utf-8", "replace")
    try:
        deadline = time.monotonic() + PATIENCE_S
        while not (link := re.search(r"(http://\S+token=\S+)\s", process.said())):
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"no console was opened:\n{process.said()}")
            time.sleep(0.05)
        process.link = link[1]
        yield process
    finally:
        process.kill()
        process.wait()
