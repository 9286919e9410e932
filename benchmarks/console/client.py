"""A sender of demonstrations, and a robot to send them to, for the benchmarks and the tests."""

import http.client
import json
import math
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import psutil

ONTOGENY = str(Path(sys.executable).with_name("ontogeny"))


def joints_at(t, seconds=1.0, side="right"):
    """A person (x forward, y left, z up) who raises one arm sideways, and lowers it."""
    raised = 1.2 * math.sin(math.pi * min(t / seconds, 1))
    joints = {}
    for name, y in (("right", -1), ("left", 1)):
        angle = 0.15 + raised * (name == side)
        shoulder = [0, 0.2 * y, 1.4]
        elbow = [0, shoulder[1] + 0.3 * y * math.sin(angle), 1.4 - 0.3 * math.cos(angle)]
        wrist = [0.25, elbow[1], elbow[2]]
        parts = {"shoulder": shoulder, "elbow": elbow, "wrist": wrist, "hip": [0, 0.1 * y, 0.9]}
        joints |= {f"{name}_{part}": point for part, point in parts.items()}
    return joints


def wave_csv(seconds=1.0, side="right"):
    rows = [",".join(["time", *(f"{joint}_{axis}" for joint in joints_at(0) for axis in "xyz")])]
    for frame in range(round(30 * seconds) + 1):
        points = joints_at(frame / 30, seconds, side).values()
        rows.append(",".join(f"{n:.4f}" for n in (frame / 30, *sum(points, []))))  # noqa: RUF017
    return "\n".join(rows).encode()


def until(condition, patience=120.0, every=0.02):
    deadline = time.monotonic() + patience
    while not (found := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError("waited in vain")
        time.sleep(every)
    return found


class Client:
    def __init__(self, url, token):
        self.url, self.token, self.port = url, token, urlsplit(url).port

    @classmethod
    def of(cls, run):
        address = json.loads((run / "console.json").read_text(encoding="utf-8"))
        return cls(address["url"], address["token"])

    def connect(self):
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=400)

    def ask(self, method, path, body=None, headers=(), **query):
        """Return the response, with its `json` read. A header given as None is left out."""
        headers = {"Authorization": f"Bearer {self.token}", **dict(headers)}
        body = json.dumps(body) if isinstance(body, dict) else body
        path += f"?{urlencode(query, doseq=True)}" if query else ""
        with closing(self.connect()) as connection:
            with suppress(BrokenPipeError, ConnectionResetError):  # refused before it was all sent
                connection.request(method, path, body, {k: v for k, v in headers.items() if v})
            response = connection.getresponse()
            response.body = response.read()
        is_json = response.getheader("Content-Type") == "application/json"
        response.json = json.loads(response.body) if is_json else None
        return response

    def send(self, filename, content, key=None, **query):
        headers = {"Idempotency-Key": key}
        return self.ask("POST", "/api/demonstrations", content, headers, filename=filename, **query)

    def all(self):
        return self.ask("GET", "/api/demonstrations").json["demonstrations"]

    def one(self, id_, **query):
        return self.ask("GET", f"/api/demonstrations/{id_}", **query).json


class Robot:
    """`ontogeny ARGUMENTS --console`, working in a run, in the folder that holds the run."""

    def __init__(self, run, *arguments):
        self.run = run
        (run / "console.json").unlink(missing_ok=True)
        command = [ONTOGENY, *map(str, arguments), "--out", str(run), "--console", "--no-browser"]
        with (run.parent / "robot.log").open("ab") as log:
            self.process = subprocess.Popen(command, cwd=run.parent, stdout=log, stderr=log)
        self.client = until(self._client)

    def _client(self):
        if self.process.poll() is not None:
            raise RuntimeError((self.run.parent / "robot.log").read_text(encoding="utf-8"))
        with suppress(OSError, ValueError):
            return Client.of(self.run)
        return None

    def kill(self):
        """Kill the robot, its server, and every worker of its run, with no warning."""
        doomed = workers_of(self.run)
        with suppress(psutil.NoSuchProcess):
            robot = psutil.Process(self.process.pid)
            doomed = [robot, *robot.children(recursive=True), *doomed]
        for process in doomed:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.process.wait()


def workers_of(run):
    named = ["ontogeny.agent.teaching.worker", str(run.absolute())]
    processes = psutil.process_iter(["cmdline"])
    return [each for each in processes if (each.info["cmdline"] or [])[-3:-1] == named]
