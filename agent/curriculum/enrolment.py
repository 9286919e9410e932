"""Open the run that `ontogeny run` was asked for: a new one, or one taken up again."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ontogeny.agent.curriculum.forks import BODIES, Inheritance, Origin, split
from ontogeny.agent.curriculum.loading import SHIPPED
from ontogeny.agent.curriculum.progress import Progress
from ontogeny.agent.curriculum.school import Plan
from ontogeny.agent.curriculum.status import RunStatus
from ontogeny.agent.runs.folder import RESULT, Run
from ontogeny.agent.runs.manifest import MANIFEST, reading_from
from ontogeny.behaviours.engine.registry import Registry
from ontogeny.hardware.documents import BadInput, suggest
from ontogeny.hardware.documents.files import portable
from ontogeny.hardware.real.body import RealBody, load_any_body

DEFAULT_CURRICULUM, DEFAULT_BODY = "default", "baltazar"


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
    source: str | None = None
    """The RUN[:STAGE] to fork."""
    freeze: Sequence[str] = ()

    def __post_init__(self) -> None:
        # The run may be resumed from another folder.
        if isinstance(model := self.changes.get("body.model"), str):
            self.changes["body.model"] = str(Path(model).expanduser().absolute())
        if self.freeze:
            self.changes["learning.frozen"] = [
                name.strip() for names in self.freeze for name in names.split(",")
            ]

    def begin(self, registry: Registry) -> Run:
        """Check everything first, so that bad input leaves no folder behind."""
        if not self.source:
            return self._create(registry)
        return self.fork(Origin.find(*split(self.source)), registry)

    def fork(self, origin: Origin, registry: Registry) -> Run:
        with reading_from(Inheritance(origin)):
            return self.continuing(origin)._create(registry, origin)

    def continuing(self, origin: Origin) -> "Enrolment":
        """Take all that was left unsaid from the run that is forked."""
        parent = origin.manifest
        parent.require_plugins(self.plugins)
        if self.body and portable(self.body, BODIES) != parent.body:
            raise BadInput(f"a fork keeps the body of {origin.run}; leave out {self.body}")
        seed = parent.seed if self.seed is None else self.seed
        return replace(
            self,
            curriculum=self.curriculum or parent.arguments["curriculum"],
            body=parent.body,
            seed=seed,
            changes=origin.changes(self.changes, seed, bool(self.curriculum)),
        )

    def check(self, registry: Registry) -> tuple[Plan, str | None]:
        """Return the curriculum with its settings, and the body if one is needed."""
        name = self.curriculum or DEFAULT_CURRICULUM
        if (Path(name) / MANIFEST).is_file():
            raise BadInput(f"{name} is a run, not a curriculum; add --resume to go on with it")
        plan = Plan.load(name, self.changes, registry)
        self._check_until(list(plan.curriculum.stages))
        stages = plan.curriculum.stages
        for settings in map(plan.settings, [None, *stages.values()]):
            for skill in settings.learning.frozen:
                if skill not in stages:
                    raise BadInput(
                        f"cannot freeze '{skill}': no such stage; {suggest(skill, stages)}"
                    )
        return plan, self.body or (DEFAULT_BODY if plan.needs_robot(registry) else None)

    def _create(self, registry: Registry, origin: Origin | None = None) -> Run:
        plan, body = self.check(registry)
        if body and origin and not origin.manifest.body:
            raise BadInput(f"{origin.run} had no robot, and this curriculum needs one")
        if body:
            from ontogeny.agent.runtime.being import Being

            Being.born(body, self.seed or 0, plan.settings(), registry.modules).close()
        arguments = {
            "curriculum": portable(self.curriculum or DEFAULT_CURRICULUM, SHIPPED),
            "set": self.changes,
            "until": self.until,
        } | ({"from": origin.record()} if origin else {})
        body, start = body and portable(body, BODIES), origin.checkpoint if origin else None
        return Run.create(self.out, "run", self.seed or 0, arguments, body, self.plugins, start)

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
        parent, changes = manifest.arguments.get("from"), self.changes
        if parent and changes.items() <= manifest.arguments["set"].items():
            changes = {}  # The rest came from its parent.
        source = self.source and split(self.source)
        curriculum = None if Path(self.curriculum or ".").is_dir() else self.curriculum
        pairs = {
            "curriculum": (
                curriculum and portable(curriculum, SHIPPED),
                manifest.arguments["curriculum"],
            ),
            "--body": (self.body and portable(self.body, BODIES), manifest.body),
            "--seed": (self.seed, manifest.seed),
            "--set": (changes or None, manifest.arguments["set"]),
            "--from": (
                source and f"{source[0].absolute()}:{source[1] or ''}".rstrip(":"),
                parent and f"{parent['run']}:{parent['stage'] or ''}".rstrip(":"),
            ),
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
