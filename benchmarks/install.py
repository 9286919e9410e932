"""Install HEAD into clean environments as users would, and raise a robot in each.

    python benchmarks/install.py platforms          # resolve, wheels only, for each system
    python benchmarks/install.py wheel PYTHON       # the newest libraries that are allowed
    python benchmarks/install.py git PYTHON         # the oldest

Both installs go into a path with spaces and accents, and run in a folder of the user's own files,
many of them named as ours are. `--until STAGE` shortens the childhood, and `--keep DIR` keeps
the environment for next time.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SYSTEMS = {
    "Linux, x86-64": "x86_64-manylinux_2_28",
    "Linux, Arm": "aarch64-manylinux_2_28",
    "Windows, x86-64": "x86_64-pc-windows-msvc",
    "Windows, Arm": "aarch64-pc-windows-msvc",
    "macOS 14, Apple silicon": "aarch64-apple-darwin",
    "macOS 14, Intel": "x86_64-apple-darwin",
}
EXTRAS = ("cluster", "dynamixel", "feetech", "methods")
DECOYS = [
    *("agent.py", "hardware.py", "behaviours.py", "numpy.py", "skills/__init__.py"),
    *("baltazar.xml", "baltazar.yaml", "default.yaml", "toys.yaml", "grasp.yaml", "graduate/x"),
]


def resolve(*options: str) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, "-m", "uv", "pip", "compile", "--quiet", "--only-binary=:all:"]
    command += ["--no-header", "--no-annotate", str(ROOT / "pyproject.toml"), *options]
    variables = os.environ | {"MACOSX_DEPLOYMENT_TARGET": "14.0"}
    return subprocess.run(command, capture_output=True, encoding="utf-8", env=variables)


def platforms() -> None:
    extras = [f"--extra={extra}" for extra in EXTRAS]
    for name, system in SYSTEMS.items():
        for version in ("3.11", "3.12", "3.13", "3.14"):
            done = resolve(f"--python-platform={system}", f"--python-version={version}", *extras)
            why = " ".join(done.stderr.split()).partition("Because ")[2][:90]
            print(f"{name}, Python {version}: {f'no: {why}' if done.returncode else 'resolves'}")


def megabytes(folder: Path) -> int:
    return round(sum(file.stat().st_size for file in folder.rglob("*") if file.is_file()) / 1e6)


def install(how: str, python: str, home: Path) -> Path:
    """Return the folder of the new environment's commands."""
    clone, prefix = home / "source é", home / "env ü"
    shutil.rmtree(clone, ignore_errors=True)
    subprocess.run(["git", "clone", "--quiet", ROOT, clone], check=True)
    subprocess.run([python, "-m", "venv", prefix], check=True)
    scripts = prefix / ("Scripts" if os.name == "nt" else "bin")
    pip = [scripts / "python", "-m", "pip", "--quiet"]
    if how == "wheel":
        subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", home, clone], check=True)
        wanted = [*home.glob("*.whl")]
        print(f"the wheel: {wanted[0].stat().st_size / 1e6:.2f} MB")
    else:
        oldest = resolve(f"--python={scripts / 'python'}", "--resolution=lowest-direct")
        oldest.check_returncode()
        direct = (clone / "pyproject.toml").read_text("utf-8").replace("_", "-")
        pins = [pin for pin in oldest.stdout.split() if f'"{pin.partition("==")[0]}>=' in direct]
        (home / "oldest.txt").write_text("\n".join(pins), "utf-8")
        wanted = ["--constraint", home / "oldest.txt", f"git+{clone.as_uri()}"]
    subprocess.run([*pip, "uninstall", "--yes", "ontogeny"], check=True, stderr=subprocess.DEVNULL)
    subprocess.run([*pip, "install", *wanted], check=True)
    print(f"the environment: {megabytes(prefix)} MB")
    return scripts


def crowded(home: Path) -> Path:
    """Return a folder in which every file fails if it is taken for ours."""
    shipped = [
        file for name in ("trees", "scenes", "curricula") for file in ROOT.glob(f"{name}/*.*")
    ]
    folder = home / "Zoë's robots"
    for name in [*DECOYS, *(file.relative_to(ROOT) for file in shipped)]:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(f"raise SystemExit('read {name} of the user')", "utf-8")
    return folder


def graduate(how: str, python: str, until: str | None, home: Path) -> bool:
    scripts, folder = install(how, python, home), crowded(home)
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    variables |= {"PYTHONIOENCODING": "cp1252", "PYTHONWARNDEFAULTENCODING": "1"}

    def ontogeny(*arguments: str) -> dict:
        command = [shutil.which("ontogeny", path=scripts), *arguments, "--json"]
        done = subprocess.run(command, cwd=folder, env=variables, capture_output=True)
        said = done.stderr.decode("cp1252")
        assert not re.search(r"ontogeny[/\\].*Warning|Traceback", said), said[-2000:]
        return json.loads(done.stdout or json.dumps({"error": said}))

    raised = ontogeny("run", *(["--until", until] if until else []))
    print("run:", {key: raised.get(key) for key in ("graduated", "ticks", "wall_s", "error")})
    played = ontogeny("play", "stack", "--brain", "graduate", "--scene", "two_cubes")
    print("play:", played.get("status") or played)
    lacking = ontogeny(
        "evaluate", "reach", "--brain=graduate", "--set=reach.method=gaussian_process"
    )
    print("a missing extra:", lacking.get("error"))
    passed = raised.get("graduated") or (until and "error" not in raised)
    return bool(passed and played.get("status") == "success")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("how", choices=["platforms", "wheel", "git"])
    parser.add_argument("python", nargs="?", default=sys.executable)
    parser.add_argument("--until")
    parser.add_argument("--keep", type=Path)
    given = parser.parse_args()
    if given.how == "platforms":
        platforms()
    else:
        with tempfile.TemporaryDirectory(prefix="Zoë Brontë ") as scratch:
            home = given.keep.resolve() if given.keep else Path(scratch)
            sys.exit(not graduate(given.how, given.python, given.until, home))
