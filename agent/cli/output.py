"""What every command shares: its common options, and how it prints and exits."""

import json
import math
import sys
from pathlib import Path
from typing import Annotated, Any, NoReturn

import typer

Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Seed = Annotated[int, typer.Option("--seed", min=0, max=2**63 - 1, help="Seed of all chance.")]
Set = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change a setting; see `ontogeny settings`."),
]
Plugins = Annotated[
    list[Path] | None,
    typer.Option("--plugin", metavar="FILE", help="A Python file of your own behaviours."),
]


def finish(result: dict[str, Any], text: str, ok: bool, as_json: bool) -> NoReturn:
    """Print a command's result, and exit with 0 if it succeeded or 1 if it did not."""
    show(result, text, as_json)
    raise typer.Exit(0 if ok else 1)


def show(result: dict[str, Any], text: str, as_json: bool) -> None:
    if as_json:
        print(json.dumps(_jsonable(result), default=str))
    elif text:
        print(text)


def progress(text: str) -> None:
    """Tell the person something, without disturbing the result on standard output."""
    print(text, file=sys.stderr, flush=True)


def _jsonable(value: Any) -> Any:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, dict):
        return {str(key): _jsonable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_jsonable(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
