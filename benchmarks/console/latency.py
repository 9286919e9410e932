"""How soon is a demonstration acknowledged, and how soon does an idle robot start on it?

    python benchmarks/console/latency.py [REPEATS]

The shipped robot idles at real time. Every time runs from before the connection is opened, or the
command is started. The robot has started when its snapshot names the demonstration.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

from client import ONTOGENY, Robot, until, wave_csv

from ontogeny.agent.live.remote import Remote

VIDEO_MB = 20


def measure(folder, repeats):
    robot = Robot(run := folder / "run", "play", "idle", "--brain", "graduate")
    client, remote, times = robot.client, Remote(run), defaultdict(list)
    (file := folder / "wave.csv").write_bytes(wave_csv(3))
    # Only its storing is timed, so all that matters of the video is its size and how it begins.
    video = b"\0\0\0\x18ftypisom" + os.urandom(VIDEO_MB * 10**6)

    def under_way():
        return (snapshot := remote.snapshot()) and snapshot.demonstration

    def by_command():
        command = [ONTOGENY, "demo", file, "--to", run, "--wait", "stored", "--json"]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            answer = json.loads(process.stdout.readline())
            return answer, time.perf_counter()

    def by_http():
        return client.send(file.name, file.read_bytes()).json, time.perf_counter()

    try:
        until(remote.snapshot)
        for repeat in range(repeats + 1):
            for way, send in (("HTTP", by_http), ("command", by_command)):
                began = time.perf_counter()
                answer, acknowledged = send()
                until(under_way, every=0.005)
                if repeat:  # the first waits for the server to start
                    times[f"motion file by {way}: acknowledged"].append(acknowledged - began)
                    times[f"motion file by {way}: started"].append(time.perf_counter() - began)
                client.ask("DELETE", f"/api/demonstrations/{answer['id']}")
                until(lambda: not under_way())
                time.sleep(1.0)
        for _ in range(repeats):
            began = time.perf_counter()
            answer = client.send("large.mp4", video, **{"as": "task"}).json
            times[f"{VIDEO_MB} MB video by HTTP: acknowledged"].append(time.perf_counter() - began)
            client.one(answer["id"], wait="understood")
    finally:
        robot.kill()
    return times


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        measured = measure(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 10)
    for what, seconds in measured.items():
        print(
            f"{what:42} median {1000 * median(seconds):4.0f} ms, worst {1000 * max(seconds):4.0f}"
        )
