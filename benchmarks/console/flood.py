"""Is every acknowledged demonstration there after a kill -9 and a resume, once?

    python benchmarks/console/flood.py [COUNT]

Four clients send at once to a robot that is growing up, three over HTTP and one by command. One
file in five is bad. Half way, the robot, the server and the workers are killed. A client that gets
no answer sends again with the same key.
"""

import http.client
import json
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from client import ONTOGENY, Robot, until, wave_csv

from ontogeny.agent.live.cards import EVENT
from ontogeny.agent.runs.reader import Log

CLIENTS = 4
REFUSED, MISUNDERSTOOD, GESTURE, TREE = "refused", "misunderstood", "gesture", "tree"


def sample(number):
    """Return a file's name, its content, and what should become of it."""
    if number % 10 == 3:
        return f"{number}.mp4", b"no video" * 100, REFUSED
    if number % 10 == 6:
        return f"{number}.csv", wave_csv().replace(b"0.9000", b"oops"), MISUNDERSTOOD
    if number % 10 in (1, 8):
        return f"{number}.yaml", b"root: {wait: {seconds: 0.1}}", TREE
    return f"{number}.csv", wave_csv(1 + number / 1000), GESTURE


class Flood:
    def __init__(self, folder, count):
        self.folder, self.run, self.count = folder, folder / "run", count
        self.acknowledged, self.refused, self.resent = {}, set(), set()
        self.robot = Robot(self.run, "run")

    def send(self, client):
        for number in range(client, self.count, CLIENTS):
            filename, content, _ = sample(number)
            by = self._by_command if client == 0 else self._by_http
            while (answer := by(filename, content)) is None:
                self.resent.add(number)
                time.sleep(0.1)
            if answer.get("accepted"):
                self.acknowledged[number] = answer["id"]
            else:
                self.refused.add(number)

    def _by_http(self, filename, content):
        try:
            response = self.robot.client.send(filename, content, key=filename)
        except (OSError, http.client.HTTPException):
            return None
        return None if response.status == 429 else response.json

    def _by_command(self, filename, content):
        (file := self.folder / filename).write_bytes(content)
        command = [ONTOGENY, "demo", file, "--to", self.run, "--key", filename, "--wait", "stored"]
        return json.loads(subprocess.run([*command, "--json"], capture_output=True).stdout)

    def pour(self):
        self.robot.client.all()
        with ThreadPoolExecutor(CLIENTS) as pool:
            senders = [pool.submit(self.send, client) for client in range(CLIENTS)]
            until(lambda: len(self.acknowledged) >= 0.45 * self.count, every=0.001)
            self.robot.kill()
            self.before_kill = len(self.acknowledged)
            self.robot = Robot(self.run, "run", "--resume")
            for sender in senders:
                sender.result()

    def verdict(self):
        def settled():
            listed = self.robot.client.all()
            busy = ("understanding", "stored", "playing")
            pending = any(
                each["state"] in busy or (each["kind"], each["state"]) == (TREE, "waiting")
                for each in listed
            )
            return None if pending else listed

        listed = until(settled, patience=300, every=0.2)
        self.robot.client.ask("POST", "/api/stop")
        self.robot.process.wait(60)
        with Log(self.run) as log:
            events = log.fetch("SELECT kind, details FROM events WHERE aside = 0")
        events = [(event["kind"], json.loads(event["details"])) for event in events]
        logged = Counter(details["id"] for kind, details in events if kind == "inbox")
        done = Counter(d["id"] for kind, d in events if kind == EVENT and d["state"] == "done")
        by_id, names = {each["id"]: each for each in listed}, Counter(e["name"] for e in listed)
        faults = []
        for number in range(self.count):
            fate, found = sample(number)[2], by_id.get(self.acknowledged.get(number))
            if fate == REFUSED:
                right = number in self.refused and not names[str(number)]
            elif not (found and found["name"] == str(number) and names[str(number)] == 1):
                right = False
            elif fate == MISUNDERSTOOD:
                right = found["state"] == "failed" and "oops" in found["why"]
            else:
                right = found["kind"] == fate and logged[found["id"]] == logged[found["card"]] == 1
                right &= done[found["card"]] == 1 if fate == TREE else done[found["card"]] <= 1
            if not right:
                faults.append({"number": number, "expected": fate, "found": found})
        return {
            "sent": self.count,
            "acknowledged": len(self.acknowledged),
            "acknowledged_before_the_kill": self.before_kill,
            "sent_again": len(self.resent),
            "refused_at_once": len(self.refused),
            "listed": len(listed),
            "states": dict(Counter(each["state"] for each in listed)),
            "faults": faults,
        }


def flood(folder, count):
    poured = Flood(folder, count)
    try:
        poured.pour()
        return poured.verdict()
    finally:
        poured.robot.kill()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        result = flood(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 200)
    print(json.dumps(result, indent=2))
    sys.exit(bool(result["faults"]))
