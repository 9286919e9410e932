"""The `ontogeny` command. Each command imports what it needs when it runs, so `--help` is quick."""

import sys

import typer

app = typer.Typer(
    help="Raise a robot as a child grows up.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


def main() -> None:
    sys.exit(app())
