"""The examples of docs/http.md, run as they stand against a real robot."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from client import Robot, until

MANUAL = (Path(__file__).resolve().parents[2] / "docs" / "http.md").read_text(encoding="utf-8")


def example(language, word):
    (block,) = (b for b in re.findall(rf"```{language}\n(.*?)```", MANUAL, re.DOTALL) if word in b)
    return block


@pytest.mark.slow
@pytest.mark.skipif(not all(map(shutil.which, ("bash", "curl"))), reason="needs bash and curl")
def test_the_examples_teach_a_robot_and_stop_it(tmp_path, wave):
    (tmp_path / "runs").mkdir()
    robot = Robot(tmp_path / "runs" / "robot", "play", "idle", "--brain", "graduate")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    env = os.environ | {"PATH": path, "no_proxy": "127.0.0.1"}
    try:
        assert robot.client.all() == []
        subprocess.run([sys.executable, "-c", example("python", "keypoints")], check=True, env=env)
        until(lambda: {each["state"] for each in robot.client.all()} == {"done"}, every=0.2)
        assert {each["kind"] for each in robot.client.all()} == {"mirror", "gesture"}
        shell = ["bash", "-e", "-c", example("bash", "curl")]
        said = subprocess.run(shell, check=True, env=env, capture_output=True, text=True).stdout
        assert '"state":"done"' in said and said.endswith('{"stopped":true}')
        assert robot.process.wait(60) == 0
        assert (tmp_path / "runs" / "gestures" / "hello.yaml").exists()
    finally:
        robot.kill()
