import http.client
import json
import os
import re
import shlex
import socket
import subprocess
import sys
from contextlib import closing

import psutil
import pytest
from client import ONTOGENY, Client, until, wave_csv
from starlette.responses import Response
from starlette.testclient import TestClient
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from ontogeny.agent.console import limits, receiving
from ontogeny.agent.console.guard import Guard
from ontogeny.agent.console.launch import Options, serving
from ontogeny.agent.live.link import Link
from ontogeny.agent.runs.locks import is_live
from ontogeny.agent.teaching import media

NO_TOKEN = {"Authorization": None}
SOCKETS = ["/api/keypoints", "/api/camera", "/_nicegui_ws/socket.io/?EIO=4&transport=websocket"]


def enter(client):
    """Do as a browser does with the printed link, and return its path and its cookie."""
    response = client.ask("GET", "/", headers=NO_TOKEN, token=client.token)
    assert response.status == 303
    cookie = response.getheader("Set-Cookie")
    return response.getheader("Location"), {"Cookie": cookie.partition(";")[0], **NO_TOKEN}, cookie


def begin_upload(client, filename, headers):
    connection = client.connect()
    connection.putrequest("POST", f"/api/demonstrations?filename={filename}")
    for name, value in {"Authorization": f"Bearer {client.token}", **headers}.items():
        connection.putheader(name, value)
    connection.endheaders()
    return connection


@pytest.mark.parametrize("token", [None, "Bearer ", "Bearer wrong", "Bearer \xe9", "Basic abc"])
def test_nothing_is_served_without_the_token(door, token):
    import nicegui

    static = f"/_nicegui/{nicegui.__version__}/static/nicegui.js"
    assert door.ask("GET", static).status == 200
    for method, path in [
        *(("GET", path) for path in ("/", "/api/status", "/api/demonstrations", static)),
        ("GET", "/_nicegui_ws/socket.io/?EIO=4&transport=polling"),
        ("GET", f"/api/status?token={door.token}"),
        ("GET", "/?token=wrong"),
        ("POST", "/api/stop"),
        ("POST", "/api/demonstrations?filename=a.csv"),
    ]:
        assert door.ask(method, path, headers={"Authorization": token}).status == 401, path


@pytest.mark.parametrize("path", SOCKETS)
def test_a_websocket_needs_the_token_and_its_own_origin(door, path):
    url, token = f"ws://127.0.0.1:{door.port}{path}", {"Authorization": f"Bearer {door.token}"}
    for headers, origin in (({}, None), (token, "http://example.org"), (token, "null")):
        with (
            pytest.raises(InvalidStatus, match="403"),
            connect(url, additional_headers=headers, origin=origin, proxy=None),
        ):
            pass
    with connect(url, additional_headers=token, origin=door.url, proxy=None) as admitted:
        assert admitted.response.status_code == 101


@pytest.mark.parametrize(
    ("host", "origin", "status"),
    [
        ("localhost:9000", "http://localhost:9000", 200),  # through an SSH tunnel
        ("[::1]:9000", None, 200),
        ("localhost:9000", "http://localhost:9001", 403),
        ("localhost:9000", "null", 403),
        ("example.org", None, 403),
        ("example.org:9000", "http://example.org:9000", 403),
        ("localhost.example.org", None, 403),
    ],
)
def test_host_and_origin_are_checked(door, host, origin, status):
    headers = {"Host": host, "Origin": origin}
    assert door.ask("GET", "/api/demonstrations", headers=headers).status == status


def test_a_browser_trades_the_token_for_a_cookie_that_no_other_server_is_sent(door, run):
    room, browser, cookie = enter(door)
    assert door.token not in room + cookie
    assert f"Path={room}" in cookie and "HttpOnly" in cookie and re.fullmatch(r"/\w{20}/", room)
    assert door.ask("GET", f"{room}api/demonstrations", headers=browser).status == 200
    assert door.ask("GET", f"{room}api/demonstrations", headers=NO_TOKEN).status == 401
    assert door.ask("POST", "/api/stop", headers=browser).status == 401
    with serving(run, Options(browser=False), print) as address:
        other = Client(address.url, address.token)
        assert enter(other)[0] != room
        assert other.ask("GET", f"{room}api/demonstrations", headers=browser).status == 401


def test_the_browser_is_started_with_a_token_that_works_once(run, tmp_path, monkeypatch):
    script, opened = tmp_path / "browser.py", tmp_path / "opened"
    script.write_text("import sys; open('opened', 'w').write(sys.argv[1])", encoding="utf-8")
    monkeypatch.setenv("BROWSER", shlex.join([sys.executable, str(script)]) + " %s")
    with serving(run, Options(), print) as address:
        link = until(lambda: opened.exists() and opened.read_text(encoding="utf-8"))
        assert link.startswith(address.url) and address.token not in link
        client, path = Client(address.url, "none"), link.removeprefix(address.url)
        assert [client.ask("GET", path).status for _ in "12"] == [303, 401]


def test_no_answer_can_be_framed_or_refer_onwards(door):
    for response in (door.ask("GET", "/"), door.ask("GET", "/", headers=NO_TOKEN)):
        assert response.getheader("X-Frame-Options") == "DENY"
        assert "frame-ancestors 'none'" in response.getheader("Content-Security-Policy")
        assert response.getheader("Referrer-Policy") == "same-origin"


@pytest.mark.skipif(sys.platform == "win32", reason="files have no modes there")
def test_only_its_owner_can_read_the_token(door):
    door.ask("GET", "/", headers=NO_TOKEN, token=door.token)
    files = [file for file in door.run.parent.rglob("*") if file.is_file()]
    (holder,) = (file for file in files if door.token.encode() in file.read_bytes())
    assert holder.name == "console.json" and holder.stat().st_mode & 0o077 == 0


def test_a_token_that_comes_with_a_run_is_not_trusted(run):
    (run / "console.json").write_text('{"token": "theirs"}', encoding="utf-8")
    with serving(run, Options(browser=False), print) as address:
        assert Client.of(run).token == address.token != "theirs"
    assert not (run / "console.json").exists()


def test_an_oversized_upload_is_refused_before_it_is_sent(door):
    size = {"Content-Length": media.MAX_VIDEO_BYTES + 1}
    with closing(begin_upload(door, "a.mp4", size)) as connection:
        response = connection.getresponse()
        assert response.status == 413 and b"at most 500 MB" in response.read()


@pytest.mark.parametrize(
    ("filename", "size", "status"),
    [("a.yaml", media.MAX_TREE_BYTES + 1, 413), ("a.mp4", 5000, 400)],
)
def test_a_chunked_upload_is_refused_before_its_end(door, filename, size, status):
    with closing(begin_upload(door, filename, {"Transfer-Encoding": "chunked"})) as connection:
        connection.send(b"%x\r\n%s\r\n" % (size, b"#" * size))
        assert connection.getresponse().status == status
    assert not list(door.run.glob("uploads/*.partial"))


@pytest.mark.parametrize("chunked", [False, True])
def test_other_requests_are_small(door, chunked):
    body = b" " * (limits.MAX_MESSAGE_BYTES + 1)
    assert door.ask("POST", "/api/controls", iter([body]) if chunked else body).status == 413


def test_stop_passes_uploads_that_hang_and_those_leave_nothing(door):
    before, size = door.all(), {"Content-Length": 10**6}
    hanging = [begin_upload(door, "a.csv", size) for _ in range(receiving.MAX_UPLOADS_AT_ONCE)]
    until(lambda: len(list(door.run.glob("uploads/*.partial"))) == len(hanging))
    assert door.send("a.csv", wave_csv()).status == 429
    Link(door.run).clear()
    assert door.ask("POST", "/api/stop").json == {"stopped": True}
    assert Link(door.run).read("stop")
    for connection in hanging:
        connection.close()
    until(lambda: not list(door.run.glob("uploads/*.partial")))
    assert door.all() == before


def test_a_flood_of_requests_is_slowed_but_stop_is_not(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(limits, "time", type("Clock", (), {"monotonic": lambda: now[0]}))
    monkeypatch.setattr(limits, "MAX_REQUESTS_PER_S", 4)
    client = TestClient(Guard(limits.Limits(Response()), "t"), "http://127.0.0.1")
    assert {client.post("/api/controls").status_code for _ in range(30)} == {401}
    client.headers["Authorization"] = "Bearer t"
    statuses = [client.post("/api/controls").status_code for _ in range(30)]
    assert statuses == [200] * 21 + [429] * 9
    assert client.post("/api/stop").status_code == client.get("/").status_code == 200
    now[0] += 1
    assert client.post("/api/controls").status_code == 200


def test_the_command_opens_the_newest_run_on_loopback_alone(cli, tmp_path):
    (tmp_path / "tree.yaml").write_text("root: succeed", encoding="utf-8")
    assert cli("play", "tree.yaml").status == 0
    command = [ONTOGENY, "console", "--no-browser", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as console:
        try:
            said = json.loads(console.stdout.readline())
            client = Client(said["url"], said["token"])
            assert client.ask("GET", "/api/status").json["live"] is said["live"] is False
            assert client.ask("GET", "/").status == 200
            assert client.ask("POST", "/api/controls", {"action": "pause"}).status == 409
            assert "has ended" in client.send("a.csv", wave_csv()).json["error"]
            sockets = psutil.Process(console.pid).net_connections()
            assert {each.laddr.ip for each in sockets} == {"127.0.0.1"}
        finally:
            console.terminate()
        assert b"Traceback" not in console.stderr.read()
    assert sorted(os.listdir()) == ["runs", "tree.yaml"]  # noqa: PTH208


def test_a_taken_port_is_explained(cli, run):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = cli("console", run, "--no-browser", "--port", taken.getsockname()[1])
    assert result.status == 2 and "in use" in result.err


@pytest.mark.slow
def test_the_server_and_its_worker_end_when_the_robot_is_killed(robot):
    robot.client.send("a.csv", wave_csv(), wait="understood")
    children = psutil.Process(robot.process.pid).children(recursive=True)
    robot.process.kill()

    def gone(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    until(lambda: all(map(gone, children)), patience=30)
    with pytest.raises((OSError, http.client.HTTPException)):
        robot.client.all()
    said = (robot.run.parent / "robot.log").read_text(encoding="utf-8")
    assert "leaked" not in said and "Traceback" not in said


@pytest.mark.slow
def test_with_no_run_the_console_wakes_the_graduate(tmp_path):
    command = [ONTOGENY, "console", "--no-browser", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as console:
        try:
            said = json.loads(console.stdout.readline())
            client = Client(said["url"], said["token"])
            assert client.send("a.csv", wave_csv(), wait="done").json["state"] == "done"
        finally:
            console.terminate()
        assert not console.stdout.read()
    assert not is_live(tmp_path / said["run"])
