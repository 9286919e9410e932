"""The options with which `run` and `play` let people in."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ontogeny.agent.cli.output import progress

if TYPE_CHECKING:
    from ontogeny.agent.live.company import Company

Awake = Annotated[
    bool,
    typer.Option("--awake", help="Stay for demonstrations after the work, as --console does."),
]


def company_of(
    console: bool,
    awake: bool,
    port: int,
    no_browser: bool,
    models: Path | None,
    plugins: list[Path] | None,
) -> Company:
    from ontogeny.agent.console.launch import Options
    from ontogeny.agent.live.company import Company
    from ontogeny.hardware.documents import BadInput

    if not console and (port or no_browser):
        raise BadInput(f"{'--port' if port else '--no-browser'} is the console's; add --console")
    options = Options(port, not no_browser, models, tuple(plugins or ()))
    company = Company(options if console else None, awake, progress)
    company.check()
    return company
