"""The HTTP interface and the console's page. Memory is the peak of the console's own process."""

import os
import sys
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from console.browsing import LAPTOP, chromium, ontogeny
from console.client import Client, Robot, joints_at
from meter import best

SIZE = int(Path.cwd().name)
FRAMES = 30 * SIZE


def _peak(process):
    if sys.platform != "linux":
        return process.memory_info().rss / 2**20
    status = Path(f"/proc/{process.pid}/status").read_text(encoding="ascii")
    return int(status.split("VmHWM:")[1].split()[0]) / 2**10


@contextmanager
def _idle_robot():
    """Yield a robot with its server ready, and a dict that gains the server's memory."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        robot = Robot(Path(folder, "run"), "play", "idle", "--brain", "graduate")
        try:
            while not robot.client.ask("GET", "/api/status").json.get("moment"):
                time.sleep(0.1)
            time.sleep(2)  # for its workers to start
            yield robot, (memory := {})
            children = psutil.Process(robot.process.pid).children()
            memory["mb"] = max(
                _peak(each) for each in children if "spawn_main" in str(each.cmdline())
            )
        finally:
            robot.kill()


def _upload(client):
    content = Path("motion.bvh").read_bytes()

    def send():
        assert client.send("motion.bvh", content).status == 202

    return best(send)


def _stream(client):
    def send():
        for frame in range(FRAMES):
            message = {"t": next(frames) / 30, "joints": joints_at(frame % 30 / 30)}
            assert client.ask("POST", "/api/keypoints", message).status in (200, 202)

    frames = count()
    return best(send, repeats=1)


def upload():
    with _idle_robot() as (robot, memory):
        cost = _upload(robot.client)
    return cost | memory


def stream():
    with _idle_robot() as (robot, memory):
        cost = _stream(robot.client)
    return cost | memory


class _Bare(BaseHTTPRequestHandler):
    def do_POST(self):
        content = self.rfile.read(int(self.headers["Content-Length"]))
        if "filename" in self.path:
            with Path("received").open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
        self.send_response(202)
        self.end_headers()


def _bare(work):
    with HTTPServer(("127.0.0.1", 0), _Bare) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        return work(Client(f"http://127.0.0.1:{server.server_port}", "none"))


def upload_bare():
    return _bare(_upload)


@contextmanager
def _page(run):
    with ontogeny(Path.cwd(), "console", run) as console, chromium() as browser:
        page = browser.new_page(viewport=LAPTOP)
        page.goto(console.link)
        page.wait_for_selector(".nodes [data-path]")
        yield page, (memory := {})
        memory["mb"] = _peak(psutil.Process(console.pid))


def open_page():
    with _page("raised0") as (page, memory):
        cost = best(lambda: (page.reload(), page.wait_for_selector("#world canvas[data-frames]")))
    return cost | memory


def scrub():
    with _page("played0") as (page, memory):
        ticks = iter(range(1234 * SIZE, 10_000 * SIZE, 2000 * SIZE))

        def move():
            page.get_by_role("slider").fill(str(tick := next(ticks)))
            shown = "document.querySelector('[data-panel=clock] small').innerText"
            page.wait_for_function(f"() => {shown} == 'tick {tick}'")

        cost = best(move)
    return cost | memory


def edit():
    """From a keystroke to the mark on its mistake."""
    with _page("played0") as (page, memory):
        page.get_by_role("tab", name="Author").click()
        page.locator(".cm-content").click()
        page.keyboard.press("Control+a")
        page.keyboard.insert_text(Path("tree.yaml").read_text(encoding="utf-8") + "    - succeed")
        page.wait_for_selector(".sound")

        def mistype():
            page.keyboard.type("x")
            page.wait_for_selector(".problem")

        cost = best(mistype, repeats=1)
    return cost | memory
