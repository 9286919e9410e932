"""What the benchmarks of imitation have in common: their options, and running the command."""

import argparse
import contextlib
import io
import json
from pathlib import Path

from ontogeny.agent.cli.main import invoke


def options(description, models=True, **counts):
    parser = argparse.ArgumentParser(description=description)
    beside = Path(__file__).resolve().parents[3] / "shared" / "data"
    parser.add_argument("--data", type=Path, default=beside, help="the real recordings")
    parser.add_argument("--brain", default="graduate")
    if models:
        parser.add_argument("--models", type=Path, required=True, help="BlazePose's files")
    for name, default in counts.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    return parser.parse_args()


def ontogeny(*arguments):
    """Run a command line in this process, and return its JSON."""
    printed = io.StringIO()
    with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(io.StringIO()):
        status = invoke([*map(str, arguments), "--json"])
    result = json.loads(printed.getvalue())
    if status == 2:
        raise SystemExit(result["error"])
    return result
