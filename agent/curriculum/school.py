"""Take a robot through a curriculum, one trial at a time, on the record of a run."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from py_trees.common import Status

from ontogeny.agent.curriculum.evidence import Trial
from ontogeny.agent.curriculum.forks import first_progress
from ontogeny.agent.curriculum.loading import OWN_KEYS, load_curriculum
from ontogeny.agent.curriculum.model import Curriculum, Stage
from ontogeny.agent.curriculum.pairing import prepare
from ontogeny.agent.curriculum.progress import ACTIONS, Change, Progress, Turn
from ontogeny.agent.live.host import IDLE, Host
from ontogeny.agent.live.work import Work
from ontogeny.agent.runs.folder import Run
from ontogeny.agent.runtime.agent import Agent
from ontogeny.agent.runtime.settings import Settings
from ontogeny.behaviours.engine.context import Context
from ontogeny.behaviours.engine.loader import load_tree
from ontogeny.behaviours.engine.registry import Registry
from ontogeny.behaviours.methods.catalogue import chosen
from ontogeny.behaviours.methods.settings import MethodSettings
from ontogeny.hardware.clock import TICK_S
from ontogeny.hardware.documents import BadInput, override
from ontogeny.hardware.sim.scene import load_scene

if TYPE_CHECKING:
    from ontogeny.agent.evaluation import Examiner
    from ontogeny.agent.runtime.being import Being


@dataclass(frozen=True)
class Plan:
    """A checked curriculum, with the settings that the person laid over it."""

    curriculum: Curriculum
    changes: dict[str, Any]

    @classmethod
    def load(cls, name: str | Path, changes: Mapping[str, Any], registry: Registry) -> Plan:
        """`changes` are the pairs of `--set`, for the curriculum and the settings alike."""
        own = {key: value for key, value in changes.items() if key.split(".")[0] in OWN_KEYS}
        settings = {key: value for key, value in changes.items() if key not in own}
        override(Settings(), settings)
        plan = cls(load_curriculum(name, registry, own), settings)
        for merged in map(plan.settings, [None, *plan.curriculum.stages.values()]):
            for role in MethodSettings.model_fields:
                chosen(role, getattr(merged, role), registry.modules)
        return plan

    def settings(self, stage: Stage | None = None) -> Settings:
        settings = Settings()
        for layer in (self.curriculum.settings, stage.settings if stage else {}, self.changes):
            settings = override(settings, layer)
        return settings

    def needs_robot(self, registry: Registry) -> bool:
        return any(
            stage.scene or load_tree(stage.tree, Context(), registry, stage.inputs).needs_robot
            for stage in self.curriculum.stages.values()
        )


@dataclass(frozen=True)
class News:
    """What one step brought: perhaps a trial, and the transitions that followed."""

    changes: list[Change]
    turn: Turn | None = None
    trial: Trial | None = None
    resting: bool = False
    """Whether there is nothing left to learn, and the robot is about to idle."""


class School:
    def __init__(self, run: Run, registry: Registry) -> None:
        """Give birth to the robot of a new run, or bring back the one of its last checkpoint."""
        self.run, self.registry = run, registry
        manifest, saved = run.manifest, run.restored
        self.plan = Plan.load(manifest.arguments["curriculum"], manifest.arguments["set"], registry)
        self.being: Being | None = None
        if manifest.body:
            from ontogeny.agent.runtime import being

            settings = self.plan.settings()
            self.being = being.Being.born(manifest.body, manifest.seed, settings, registry.modules)
            run.on_exit(self.being.close)
        if saved:
            self.progress = Progress.restore(saved["curriculum"])
            if self.being:
                self.being.restore(saved["being"])
        else:
            curriculum = self.plan.curriculum
            self.progress = first_progress(run, curriculum, self.being, self._impossible())
        self.agent = Agent(self.being, run.log)
        self.agent.watchers.append(self._watch)
        self._noted: Counter[str] = Counter()
        self._relapses: dict[str, str] = dict(saved.get("relapses", {})) if saved else {}
        stages = self.plan.curriculum.stages.items()
        works = [Work("school", name, stage.tree, stage.inputs) for name, stage in stages]
        self.host = Host(run, self.agent, registry, works, mail=ACTIONS)
        self.over = False
        """Whether it has gone as far as it was asked to, or as it can."""
        self._examiner: Examiner | None = None

    def attend(self, until: str | None = None) -> Iterator[News]:
        """Make trials until none is left, or `until` is passed. Stopping early changes nothing."""
        if not self.run.restored:
            yield News(self._commit())
        if until == self.progress.order[-1]:
            until = None
        while True:
            turn = self.progress.next()
            self.over = turn is None or bool(until and self.progress.complete(until))
            self.host.work = self.host.works[turn.stage if turn and not self.over else IDLE]
            if self._obey():
                yield News(self._commit())
            elif self.host.agenda.next:
                self._take_leave()
                self.host.serve()
                yield News(self._commit())
            elif self.host.lingers(self.over):
                yield News([], resting=True)
                self._take_leave()
                self.host.idle()
            elif turn is None or self.over:
                return
            elif trial := self._try(turn):
                self.progress.record(turn, trial)
                self._relapses = {}
                yield News(self._commit(), turn, trial)

    def _impossible(self) -> dict[str, str]:
        being, stages = self.being, self.plan.curriculum.stages
        return {name: why for name in stages if being and (why := being.cannot(name))}

    def _obey(self) -> bool:
        """Carry out what people have asked through the inbox. Return whether they asked."""
        self.agent.context.locked = self.progress.locks()
        self.host.poll(review=True)
        return self._act_on_mail()

    def _act_on_mail(self) -> bool:
        entries, self.host.mail = self.host.mail, []
        for entry in entries:
            try:
                self.progress.obey(entry.kind, entry.details)
            except BadInput as error:
                # It made sense when it was posted, but the robot has moved on since.
                stage = str(entry.details.get("stage"))
                self.progress.changes.append(Change(stage, "refused", {"why": str(error)}))
        return bool(entries)

    def _take_leave(self) -> None:
        """Outside a trial, no stage's settings hold and nothing is examined."""
        self._examiner = None
        if self.being:
            self.being.apply(self.plan.settings())
            self.being.mind.practise("")

    def _try(self, turn: Turn) -> Trial | None:
        """Return None for a trial that was broken off, which counts neither for nor against."""
        stage, context = self.plan.curriculum.stages[turn.stage], self.agent.context
        if not turn.probe and not self.progress.standings[turn.stage].evidence.trials:
            self.run.log.stage(turn.stage, "started")
        self.run.log.begin_trial(turn.stage, probe=turn.probe)
        context.measures.clear()
        self._noted.clear()
        if self.being:
            from ontogeny.agent.evaluation import examiner_for

            seed = self.run.manifest.seed
            prepare(self.being, self.plan.settings(stage), seed, self.progress, turn)
            self.being.set_scene(load_scene(stage.scene) if stage.scene else None)
            if self.being.simulated:
                self._examiner = examiner_for(turn.stage, self.being, self.registry.modules)

        tree = self.host.take_up(turn.stage)
        allowed = max(1, round(min(stage.budget.trial_seconds / TICK_S, 1e15)))
        status, ticks = Status.RUNNING, 0
        while status == Status.RUNNING and ticks < allowed:
            status = self.host.tick(tree)
            ticks += 1
            if status == Status.RUNNING and self.host.calls_away(tree):
                self.run.log.end_trial(None, {}, None, "broken off, and not counted")
                return None
        reason = tree.reason if status == Status.FAILURE else ""
        if status == Status.RUNNING:
            self.agent.halt(tree)
            reason = f"still running after its {stage.budget.trial_seconds:g} s (trial_seconds)"

        trial = Trial(
            success=status == Status.SUCCESS,
            seconds=ticks * TICK_S,
            measures={name: v for name, v in context.measures.items() if math.isfinite(v)},
            events=self._noted,
            reason=reason,
            relapses=self._relapses,
        )
        referee = self._examiner.score() if self._examiner else None
        self.run.log.end_trial(trial.success, trial.measures, referee, trial.reason)
        return trial

    def _watch(self, notes: list[tuple[str, dict[str, Any]]]) -> None:
        for kind, details in notes:
            self._noted[kind] += 1
            if kind == "relapse":
                why = details.get("why") or "the robot noticed that it had lost the skill"
                self._relapses.setdefault(str(details.get("stage")), str(why))
        if self._examiner:
            self._examiner.watch(notes)

    def _commit(self) -> list[Change]:
        self._act_on_mail()  # since the checkpoint will say that it has been taken
        changes, self.progress.changes = self.progress.changes, []
        for change in changes:
            self.run.log.stage(change.stage, change.happened, **change.details)
        being = self.being
        self.run.checkpoint(
            {
                "curriculum": self.progress.state(),
                "being": being.state() if being else None,
                "postures": being.postures if being else 0,
                "relapses": self._relapses,
            },
            brain=being.brain() if being else None,
            passed=self.progress.named("passed"),
            locked=self.progress.locks(),
        )
        self.host.is_saved = True
        return changes


def conduct(run: Run, plugins: Sequence[str | Path], until: str | None = None) -> Progress:
    """Raise the robot of a run in silence, from birth or from its last checkpoint."""
    school = School(run, Registry(plugins))
    for _ in school.attend(until):
        pass
    return school.progress
