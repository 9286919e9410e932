"""Open the run that `ontogeny run` was asked for: a new one, or one taken up again."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ontogeny.agent.curriculum.loading import SHIPPED
from ontogeny.agent.curriculum.progress import Progress
from ontogeny.agent.curriculum.school import Plan
from ontogeny.agent.curriculum.status import RunStatus
from ontogeny.agent.runs.folder import RESULT, Run
from ontogeny.agent.runs.manifest import MANIFEST
from ontogeny.behaviours.engine.registry import Registry
from ontogeny.hardware.documents import BadInput, suggest
from ontogeny.hardware.documents.files import portable
from ontogeny.hardware.real.body import RealBody, load_any_body

DEFAULT_CURRICULUM, DEFAULT_BODY = "default", "baltazar"
_BODIES = "ontogeny.hardware.bodies"


@dataclass(frozen=True)
class Enrolment:
    """What the person asked for. None stands for what they left unsaid."""

    curriculum: str | None
    body: str | None
    seed: int | None
    out: Path | None
    until: str | None
    changes: dict[str, Any]
    plugins: Sequence[Path]

    def __post_init__(self) -> None:
        # The run may be resumed from another folder.
        if isinstance(model := self.changes.get("body.model"), str):
            self.changes["body.model"] = str(Path(model).expanduser().absolute())

    def begin(self, registry: Registry) -> Run:
        """Check everything first, so that bad input leaves no folder behind."""
        name = self.curriculum or DEFAULT_CURRICULUM
        if (Path(name) / MANIFEST).is_file():
            raise BadInput(f"{name} is a run, not a curriculum; add --resume to go on with it")
        plan = Plan.load(name, self.changes, registry)
        self._check_until(list(plan.curriculum.stages))
        body = self.body or (DEFAULT_BODY if plan.needs_robot(registry) else None)
        if body:
            from ontogeny.agent.runtime.being import Being

            Being.born(body, self.seed or 0, plan.settings(), registry.modules).close()
        arguments = {
            "curriculum": portable(name, SHIPPED),
            "set": self.changes,
            "until": self.until,
        }
        body = body and portable(body, _BODIES)
        return Run.create(self.out, "run", self.seed or 0, arguments, body, self.plugins)

    def resume(self) -> Run:
        """Take up the run in `out`, or the one named in place of a curriculum, or the newest."""
        folder = self.curriculum if self.curriculum and Path(self.curriculum).is_dir() else None
        return Run.resume(self.out or (Path(folder) if folder else None), self.plugins)

    def check_same(self, run: Run) -> None:
        """Refuse to resume a run as something that it is not."""
        manifest = run.manifest
        body = load_any_body(manifest.body) if manifest.body and not self.body else None
        if isinstance(body, RealBody) and not body.rehearsal:
            raise BadInput(
                f"a physical robot moves only if it is named; add --body {manifest.body}"
            )
        curriculum = None if Path(self.curriculum or ".").is_dir() else self.curriculum
        pairs = {
            "curriculum": (
                curriculum and portable(curriculum, SHIPPED),
                manifest.arguments["curriculum"],
            ),
            "--body": (self.body and portable(self.body, _BODIES), manifest.body),
            "--seed": (self.seed, manifest.seed),
            "--set": (self.changes or None, manifest.arguments["set"]),
        }
        for option, (asked, begun) in pairs.items():
            if asked is not None and asked != begun:
                was = f"no {option}" if begun in (None, {}) else f"{option} {begun}"
                raise BadInput(
                    f"{run.path} was begun with {was}, which cannot change on --resume; "
                    "leave it out, or start a new run"
                )

    def goal(self, run: Run, progress: Progress) -> str | None:
        """Return the stage to stop after. An interrupted run keeps the one that it was given."""
        self._check_until(progress.order)
        begun: str | None = run.manifest.arguments["until"]
        return self.until or (None if begun and progress.complete(begun) else begun)

    def _check_until(self, stages: list[str]) -> None:
        if self.until is not None and self.until not in stages:
            raise BadInput(f"--until {self.until}: no such stage; {suggest(self.until, stages)}")


def renew_budgets(run: Run) -> None:
    """Let a run that ended by falling short try on. The request goes on the record."""
    if (run.path / RESULT).exists():
        status = RunStatus.read(run.path)
        for name in status.progress.named("failed"):
            if not status.progress.standings[name].held:
                status.request("extend", name, why="the run was resumed")
