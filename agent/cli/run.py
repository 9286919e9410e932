"""`ontogeny run` and `ontogeny report`."""

import time
from pathlib import Path
from typing import Annotated

import typer

from ontogeny.agent.cli.company import Awake, company_of
from ontogeny.agent.cli.console import Console, NoBrowser, Port
from ontogeny.agent.cli.output import Json, Plugins, Set, finish, progress
from ontogeny.agent.cli.play import is_waking, wake
from ontogeny.agent.cli.watching import Models

Films = Annotated[
    bool, typer.Option("--films/--no-films", help="Film the robot's skills for the report.")
]


def run(
    curriculum: Annotated[
        str | None, typer.Argument(help="A shipped curriculum or a file.  [default: default]")
    ] = None,
    body: Annotated[
        str | None, typer.Option(metavar="NAME|FILE", help="The body.  [default: baltazar]")
    ] = None,
    seed: Annotated[
        int | None,
        typer.Option(min=0, max=2**63 - 1, help="Seed of the body and all chance.  [default: 0]"),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="RUN", help="The run's folder.  [default: under ./runs]")
    ] = None,
    until: Annotated[
        str | None, typer.Option(metavar="STAGE", help="Stop once this stage is passed.")
    ] = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Go on with the run in --out, or else the newest.")
    ] = False,
    source: Annotated[
        str | None,
        typer.Option(
            "--from",
            metavar="RUN[:STAGE]",
            help="Begin where RUN stands, or stood on passing STAGE.",
        ),
    ] = None,
    freeze: Annotated[
        list[str] | None, typer.Option(metavar="SKILL", help="Stop this skill's learning.")
    ] = None,
    console: Console = False,
    awake: Awake = False,
    port: Port = 0,
    no_browser: NoBrowser = False,
    models: Models = None,
    changes: Set = None,
    plugins: Plugins = None,
    films: Films = True,
    as_json: Json = False,
) -> None:
    """Raise a robot through a curriculum."""
    started = time.monotonic()
    company = company_of(console, awake, port, no_browser, models, plugins)
    if resume and is_waking(folder := out or Path(curriculum or "."), company):
        wake(folder, body, plugins or [], company, as_json)
    from concurrent.futures import ThreadPoolExecutor

    from ontogeny.agent.curriculum.display import Display
    from ontogeny.agent.curriculum.enrolment import Enrolment, renew_budgets
    from ontogeny.agent.curriculum.school import School
    from ontogeny.agent.curriculum.status import RunStatus, clock
    from ontogeny.agent.report.page import write_report
    from ontogeny.agent.report.sights import SightKeeper
    from ontogeny.agent.runs.manifest import resume_command
    from ontogeny.agent.runtime.signals import Stopped, stop_on_signals
    from ontogeny.behaviours.engine.node import Crash
    from ontogeny.behaviours.engine.registry import Registry
    from ontogeny.hardware.documents import assignments, quoted

    asked = Enrolment(
        curriculum,
        body,
        seed,
        out,
        until,
        assignments(changes),
        plugins or [],
        source,
        freeze or [],
    )
    registry = Registry(asked.plugins)
    interrupted: BaseException | None = None
    over = False
    with stop_on_signals():
        opened = asked.resume() if resume else asked.begin(registry)
        try:
            with company.at(opened):
                asked.check_same(opened)
                school = School(opened, registry)
                company.join(school.host)
                goal = asked.goal(opened, school.progress)
                renew_budgets(opened)
                progress(f"{'Resuming' if resume else 'Raising a robot in'} {opened.path}")
                if asked.source and not resume:
                    progress(f"It is forked from {asked.source}.")
                if frozen := school.plan.settings().learning.frozen:
                    progress(f"Frozen: {', '.join(frozen)}.")
                sights = SightKeeper(school)
                try:
                    with Display(school) as display, ThreadPoolExecutor(1) as writer:
                        reported = False
                        for news in school.attend(goal):
                            display.tell(news)
                            sights.keep(news)
                            if news.resting and not reported:
                                writer.submit(_report_meanwhile, opened.path)
                            reported = news.resting or (reported and not news.turn)
                finally:
                    if over := school.over:
                        opened.finish({"graduated": school.progress.graduated, "until": goal})
        except (Stopped, Crash) as error:
            # Stopping a robot that only stayed awake is how such a run ends.
            interrupted = None if over and company.stays and isinstance(error, Stopped) else error

    status = RunStatus.read(opened.path)
    reached = not interrupted and bool(goal) and status.progress.complete(goal or "")
    graduated = status.progress.graduated
    summary = f"Stopped after {goal}, as asked." if reached and not graduated else status.headline
    if interrupted:
        summary = f"Halted: {interrupted}."
    report = write_report(status, films=films and not interrupted, announce=progress)
    wall_s = round(time.monotonic() - started, 2)
    result = status.as_json() | {"summary": summary, "wall_s": wall_s, "report": str(report)}
    lines = [
        summary,
        f"{clock(status.robot_s)} of robot time, in {clock(wall_s)}. Report: {report}",
    ]
    if not graduated:
        if isinstance(interrupted, Crash):
            lines.append(f"For the traceback: ontogeny log why {quoted(opened.path)}")
        elif not (reached or interrupted):
            lines.append(f"For each criterion: ontogeny status {quoted(opened.path)}")
        lines.append(f"To go on: {resume_command(opened.path)}")
    finish(result, "\n".join(lines), graduated or reached, as_json)


def _report_meanwhile(run: Path) -> None:
    """Films wait until the robot stops, since it must go on ticking while this is written."""
    from ontogeny.agent.curriculum.status import RunStatus
    from ontogeny.agent.report.page import write_report

    progress(f"Report: {write_report(RunStatus.read(run), films=False)}")


def report(
    run: Annotated[Path, typer.Argument(help="The run's folder.")],
    films: Films = True,
    as_json: Json = False,
) -> None:
    """Write a run's report.html again, as the run now stands."""
    from ontogeny.agent.curriculum.status import RunStatus
    from ontogeny.agent.report.page import write_report

    path = write_report(RunStatus.read(run), films=films, announce=progress)
    finish({"report": str(path)}, str(path), True, as_json)
