"""The wheel holds the whole product and nothing else, and works far from the checkout."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path
from subprocess import PIPE
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import pytest

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parents[2]
FOLDERS = ("agent", "behaviours", "curricula", "hardware", "scenes", "skills", "trees")
PIP = [sys.executable, "-m", "pip", "--quiet"]


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A copy to build in, since setuptools leaves old files in build/ and packs them again."""
    folder = tmp_path_factory.mktemp("source")
    for name in (*FOLDERS, "tests", "examples"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, folder)
    return folder


@pytest.fixture(scope="module")
def wheel(source):
    subprocess.run([*PIP, "wheel", "--no-deps", "--wheel-dir", source / "dist", source], check=True)
    (built,) = (source / "dist").glob("*-py3-none-any.whl")
    return built


def test_the_wheel_holds_every_file_of_the_product_and_no_other(source, wheel):
    files = [file for name in FOLDERS for file in (source / name).rglob("*") if file.is_file()]
    with zipfile.ZipFile(wheel) as archive:
        packed = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert packed == {f"ontogeny/{file.relative_to(source).as_posix()}" for file in files}
    assert wheel.stat().st_size < 2_000_000


@pytest.fixture(scope="module")
def installed(wheel, tmp_path_factory):
    """Run the wheel's command as on Windows with its output piped, among a user's own files.

    Libraries are borrowed from this environment, but its link to the checkout is not.
    """
    home = tmp_path_factory.mktemp("Zoë Brontë")
    venv.create(prefix := home / "env ü")
    paths = sysconfig.get_paths("venv", {"base": str(prefix), "platbase": str(prefix)})
    python = shutil.which("python", path=paths["scripts"])
    subprocess.run([*PIP, "--python", python, "install", "--no-deps", wheel], check=True)
    Path(paths["purelib"], "borrowed.pth").write_text(sysconfig.get_path("purelib"), "utf-8")
    for name in ("agent.py", "skills/__init__.py", "numpy.py", "trees/put.yaml", "baltazar.xml"):
        (home / name).parent.mkdir(exist_ok=True)
        (home / name).write_text("raise SystemExit('the user\\'s file was read')", "utf-8")
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    variables |= {"PYTHONIOENCODING": "cp1252", "PYTHONWARNDEFAULTENCODING": "1"}

    def start(*arguments):
        command = [shutil.which("ontogeny", path=paths["scripts"]), *arguments]
        return subprocess.Popen(
            command, cwd=home, env=variables, stdout=PIPE, stderr=PIPE, encoding="cp1252"
        )

    def ontogeny(*arguments, status=0):
        process = start(*arguments)
        out, err = process.communicate()
        said = out + err
        assert process.returncode == status, said
        assert "Traceback" not in said
        warned = [line for line in said.splitlines() if "EncodingWarning" in line]
        assert not [line for line in warned if f"{os.sep}ontogeny{os.sep}" in line]
        return out

    ontogeny.start, ontogeny.home = start, home
    return ontogeny


@pytest.fixture(scope="module")
def run(installed):
    folder = "runs/первый é"
    raised = installed("run", "--until", "foveation", "--no-films", "--out", folder, "--json")
    assert json.loads(raised)["stages"][0]["passed"]
    return folder


def test_an_installed_copy_raises_plays_and_inspects(installed, run):
    assert "success" in installed("play", "stack", "--brain", "graduate", "--scene", "two_cubes")
    for command in (["status"], ["report"], ["log", "summary"], ["log", "show"], ["brain"]):
        assert installed(*command, run)
    assert installed("log", "export", run, "--out", "таблица.csv")
    installed("check", "отсутствует.yaml", status=2)


def test_an_installed_copy_starts_and_checks_a_project(installed):
    installed("init", "проект")
    assert "no problems" in installed("check", "проект", "--plugin", "проект/my_behaviours.py")
    for command in (["--help"], ["nodes"], ["settings"], ["draw", "stack"]):
        assert "\\u" not in installed(*command)


def test_an_installed_copy_sweeps_in_other_processes(installed):
    conditions = "{тихо: {}, 'шум: 4': {camera.noise: 4}}"
    text = f"seeds: 1\nbrain: graduate\nevaluate: {{foveation: 1}}\nconditions: {conditions}\n"
    (installed.home / "опыт.yaml").write_text(text, "utf-8")
    assert "success" in installed("sweep", "опыт.yaml", "--jobs", "2", "--out", "опыт é")
    made = [file.name for file in (installed.home / "опыт é").rglob("*")]
    assert "report.html" in made
    assert not set("".join(made)) & set('<>:"|?*\\')


def test_an_installed_copy_imitates(installed):
    page = (ROOT / "docs" / "imitation.md").read_text("utf-8")
    (installed.home / "жест.csv").write_text(page.split("```csv")[1].split("```")[0], "utf-8")
    installed("imitate", "жест.csv", "--brain", "graduate", "--video", "жест é.mp4")
    assert (installed.home / "жест é.mp4").stat().st_size


def test_an_installed_copy_serves_its_console(installed, run):
    with installed.start("console", run, "--no-browser", "--json") as console:
        try:
            link = json.loads(console.stdout.readline())["link"]
            browser = build_opener(ProxyHandler({}), HTTPCookieProcessor())
            with browser.open(link, timeout=300) as page:
                assert "<title>первый é" in page.read().decode()
        finally:
            console.terminate()
        assert "Traceback" not in console.stderr.read()


def test_an_installed_copy_is_sound_by_its_own_doctor(installed):
    assert "ontogeny 0." in installed("doctor")
