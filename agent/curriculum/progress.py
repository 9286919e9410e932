"""The curriculum's state machine: where each stage stands, and which trial comes next.

It sees only the robot's own account of its trials, and needs no robot, tree or file.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from graphlib import TopologicalSorter
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel
from transitions import Machine

from ontogeny.agent.curriculum.confidence import DECAYED, doubt_after
from ontogeny.agent.curriculum.criteria import Quality, Verdict, count, criteria_of
from ontogeny.agent.curriculum.evidence import Evidence, Trial
from ontogeny.agent.curriculum.model import Curriculum
from ontogeny.hardware.documents import BadInput, suggest

StageState = Literal["locked", "learning", "passed", "failed", "skipped"]
ACTIONS = ("hold", "release", "promote", "demote", "extend")
"""What a person can do to a stage."""

_TRANSITIONS: list[Any] = [
    ["unlocked", "locked", "learning"],
    ["locked", ["learning", "failed"], "locked"],
    ["passed", "learning", "passed"],
    ["failed", ["learning", "passed"], "failed"],
    ["decayed", "passed", "locked"],
    ["skipped", "locked", "skipped"],
    ["promoted", ["locked", "learning", "failed"], "passed"],
    ["demoted", "passed", "locked"],
    ["extended", "failed", "learning"],
]
_TROUBLE = 3
"""After this many failures in a row, and at each doubling of it, the prerequisites are probed."""


class Standing(BaseModel):
    """Where one stage stands."""

    state: StageState = "locked"
    why: str = ""
    """Why it failed, was skipped, or was passed or sent back."""
    held: str = ""
    """Who holds it back, and why."""
    trials: int = 0
    probes: int = 0
    relapses: int = 0
    evidence: Evidence = Evidence()
    spent_trials: int = 0
    spent_seconds: float = 0.0
    """Of the present budget."""
    failures_in_a_row: int = 0
    shown: list[bool] = []
    """Which criteria were met at its promotion: the ones that probes keep watch on."""
    doubts: list[float] = []
    due: bool = False
    """Whether it is to be probed before any more is learned."""
    last_tried: int = 0


class _Saved(BaseModel):
    version: Literal[1] = 1
    curriculum: Curriculum
    standings: dict[str, Standing]
    lessons: int = 0
    last_review: int = 0


@dataclass(frozen=True)
class Turn:
    stage: str
    probe: bool


class Change(NamedTuple):
    stage: str
    happened: str
    details: dict[str, Any]


class _Model:
    """What `transitions` drives: it moves the state of a Standing."""

    trigger: Callable[[str], bool]
    may_trigger: Callable[[str], bool]

    def __init__(self, standing: Standing) -> None:
        self._standing = standing

    @property
    def state(self) -> StageState:
        return self._standing.state

    @state.setter
    def state(self, state: StageState) -> None:
        self._standing.state = state


class Progress:
    def __init__(self, saved: _Saved) -> None:
        self._saved = saved
        self.curriculum = saved.curriculum
        self.order = taken_in_order(self.curriculum)
        self.standings = {name: saved.standings[name] for name in self.order}
        self.gates = {name: criteria_of(self.curriculum.stages[name].gate) for name in self.order}
        self.changes: list[Change] = []
        """Each transition not yet put on record."""
        self._ancestors: dict[str, list[str]] = {}
        for name in self.order:
            after = self.curriculum.stages[name].after
            above = set(after).union(*(self._ancestors[parent] for parent in after))
            self._ancestors[name] = [other for other in self.order if other in above]
        machine = Machine(
            model=None,
            states=["locked", "learning", "passed", "failed", "skipped"],
            transitions=_TRANSITIONS,
            initial="locked",
            auto_transitions=False,
        )
        self._models = {name: _Model(standing) for name, standing in self.standings.items()}
        for model in self._models.values():
            machine.add_model(model, initial=model.state)

    @classmethod
    def begin(
        cls,
        curriculum: Curriculum,
        impossible: Mapping[str, str] = {},
        parent: "Progress | None" = None,
    ) -> "Progress":
        """Start from birth, or from where a fork's parent stood in the stages of the same names.

        `impossible` says why, for each stage that the body cannot do.
        """
        standings = {name: Standing() for name in curriculum.stages}
        saved = _Saved(curriculum=curriculum, standings=standings)
        if parent:
            saved.lessons, saved.last_review = parent._saved.lessons, parent._saved.last_review
            for name in standings.keys() & parent.named("locked", "learning", "passed", "failed"):
                saved.standings[name] = standing = parent.standings[name]
                if parent.curriculum.stages[name].gate != curriculum.stages[name].gate:
                    standing.shown, standing.doubts = [], []
        progress = cls(saved)
        for name in progress.named("failed"):
            progress._extend(name, "given a new budget in a fork", "the fork")
        for name in progress.named("locked"):
            lacking = [up for up in progress._ancestors[name] if up in impossible]
            if name in impossible:
                progress._move(name, "skipped", impossible[name])
            elif lacking:
                progress._move(name, "skipped", f"it needs {lacking[0]}, which was skipped")
        progress._settle()
        return progress

    @classmethod
    def restore(cls, state: Mapping[str, Any]) -> "Progress":
        return cls(_Saved.model_validate(state))

    def state(self) -> dict[str, Any]:
        return self._saved.model_dump(mode="json", by_alias=True)

    def named(self, *states: StageState) -> list[str]:
        return [name for name, standing in self.standings.items() if standing.state in states]

    def waits_for(self, name: str) -> list[str]:
        return [up for up in self._ancestors[name] if self.standings[up].state != "passed"]

    def verdict(self, name: str) -> Verdict:
        return self.gates[name].judge(self.standings[name].evidence)

    def locks(self) -> dict[str, str]:
        """Say why the behaviours of each stage that is not open may not run."""
        locks = {}
        for name in self.named("locked"):
            awaited = self.waits_for(name)
            listed = " and ".join(filter(None, [", ".join(awaited[:-1]), *awaited[-1:]]))
            locks[name] = f"the {name} stage is locked until the robot passes {listed}"
        for name in self.named("skipped"):
            locks[name] = f"the {name} stage was skipped: {self.standings[name].why}"
        return locks

    @property
    def graduated(self) -> bool:
        return bool(self.named("passed")) and self.complete(self.order[-1]) and not self.next()

    def complete(self, until: str) -> bool:
        """Tell whether every stage up to and including `until` is behind the robot."""
        wanted = self.order[: self.order.index(until) + 1]
        return all(self.standings[name].state in ("passed", "skipped") for name in wanted)

    def next(self) -> Turn | None:
        """Choose the next trial, or None when there is nothing left to try."""
        watched = self._watched()
        for name in watched:
            if self.standings[name].due or any(self.standings[name].doubts):
                return Turn(name, probe=True)
        if any(not self.standings[name].held for name in self.named("failed")):
            return None
        learning = self.named("learning")
        if self.curriculum.mix:
            learning.sort(key=lambda name: self.standings[name].last_tried)
        if watched and (every := self.curriculum.review.every):
            stalest = min(watched, key=lambda name: self.standings[name].last_tried)
            idle = self._saved.lessons - self.standings[stalest].last_tried
            time_to = self._saved.lessons - self._saved.last_review >= every
            # With nothing left to learn, each stale skill is seen once more before graduation.
            if idle >= every and (time_to or self.complete(self.order[-1])):
                return Turn(stalest, probe=True)
        return Turn(learning[0], probe=False) if learning else None

    def record(self, turn: Turn, trial: Trial) -> None:
        (self._probed if turn.probe else self._practised)(turn.stage, trial)
        self.standings[turn.stage].last_tried = self._saved.lessons
        for name, why in trial.relapses.items():
            if name in self.named("passed"):
                self._decay(name, why)
        self._settle()

    def obey(self, action: str, details: Mapping[str, Any]) -> None:
        """Act on an entry of the inbox, whatever program posted it."""
        self.act(action, *(str(details.get(key, "")) for key in ("stage", "by", "why")))

    def act(self, action: str, stage: str, by: str, why: str = "") -> None:
        """Carry out one of ACTIONS for a person, or raise BadInput and change nothing."""
        if stage not in self.standings:
            raise BadInput(f"there is no stage '{stage}'; {suggest(stage, self.order)}")
        standing = self.standings[stage]
        signed = f"by {by}: {why}" if why else f"by {by}"
        if action == "hold":
            if standing.state in ("passed", "skipped"):
                advice = "; demote it first" if standing.state == "passed" else ""
                raise BadInput(f"cannot hold {stage}, which is already {standing.state}{advice}")
            standing.held = f"held {signed}"
            self.changes.append(Change(stage, "held", {"why": standing.held, "by": by}))
        elif action == "release":
            if not standing.held:
                raise BadInput(f"cannot release {stage}, which is not held")
            standing.held = ""
            self.changes.append(Change(stage, "released", {"why": f"released {signed}", "by": by}))
            if standing.state == "failed":
                self._extend(stage, f"released {signed}", by)
            if standing.state == "learning":
                self._promote_if_earned(stage)
        else:
            happened = f"{action.removesuffix('e')}ed"
            if not self._models[stage].may_trigger(happened):
                raise BadInput(f"cannot {action} {stage}, which is {standing.state}")
            if action == "promote":
                standing.held, standing.shown, standing.doubts = "", [], []
                self._move(stage, happened, f"promoted {signed}", by=by, **self._proof(stage))
            elif action == "demote":
                self._send_back(stage, happened, f"demoted {signed}", by=by)
            else:
                self._extend(stage, f"given a new budget {signed}", by)
        self._settle()

    def _watched(self) -> list[str]:
        """List the passed stages that probes could tell anything about."""
        if self.curriculum.review.every is None:
            return []
        return [
            name
            for name in self.named("passed")
            if self.standings[name].shown and not self.waits_for(name)
        ]

    def _practised(self, name: str, trial: Trial) -> None:
        standing = self.standings[name]
        self._saved.lessons += 1
        standing.trials += 1
        standing.spent_trials += 1
        standing.spent_seconds += trial.seconds
        standing.evidence.add(trial)
        standing.failures_in_a_row = 0 if trial.success else standing.failures_in_a_row + 1
        if self._promote_if_earned(name):
            return
        budget = self.curriculum.stages[name].budget
        if standing.spent_trials >= budget.trials:
            self._run_out(name, count(budget.trials, "trial"))
        elif budget.seconds and round(standing.spent_seconds, 6) >= budget.seconds:
            self._run_out(name, f"{budget.seconds:g} s")
        else:
            doublings, rest = divmod(standing.failures_in_a_row, _TROUBLE)
            if not rest and doublings.bit_count() == 1:
                self._suspect(self._ancestors[name])

    def _promote_if_earned(self, name: str) -> bool:
        standing, gate = self.standings[name], self.gates[name]
        if standing.held or not gate.met(standing.evidence):
            return False
        verdict = self.verdict(name)
        shown = [leaf.met for leaf in verdict.leaves()]
        lasting = [leaf.met and leaf.kind != "quality" for leaf in verdict.leaves()]
        # What was passed on time or by an event alone cannot decay.
        standing.shown = [] if gate.holds(iter(lasting)) else shown
        standing.doubts = [0.0] * len(standing.shown)
        standing.due = False
        why = f"passed after {count(standing.evidence.trials, 'trial')}"
        self._move(name, "passed", why, **self._proof(name))
        return True

    def _run_out(self, name: str, budget: str) -> None:
        standing = self.standings[name]
        causes = filter(
            None, [self.verdict(name).missing, standing.held and f"it is {standing.held}"]
        )
        why = f"used up its budget of {budget}: {'; '.join(causes)}"
        self._move(name, "failed", why, **self._proof(name))
        # The fault may lie lower down, and then the robot goes back instead of giving up.
        self._suspect(self._ancestors[name])

    def _probed(self, name: str, trial: Trial) -> None:
        standing, gate = self.standings[name], self.gates[name]
        standing.probes += 1
        standing.due = False
        self._saved.last_review = self._saved.lessons
        lost = []
        for at, criterion in enumerate(gate.leaves()):
            if isinstance(criterion, Quality) and standing.shown[at]:
                doubt = doubt_after(standing.doubts[at], criterion.is_good(trial), criterion.share)
                standing.doubts[at] = doubt
                if doubt >= DECAYED:
                    standing.shown[at], standing.doubts[at] = False, 0.0
                    lost.append(criterion.name)
        if not gate.holds(iter(standing.shown)):
            self._decay(name, f"probes showed that its {' and '.join(lost)} no longer held")

    def _decay(self, name: str, why: str) -> None:
        standing = self.standings[name]
        standing.relapses += 1
        standing.doubts = []
        if standing.relapses > self.curriculum.review.relapses:
            standing.evidence = Evidence()
            self._move(name, "failed", f"decayed {count(standing.relapses, 'time')}: {why}")
        else:
            self._send_back(name, "decayed", why)
            self._suspect(self._ancestors[name])

    def _send_back(self, name: str, happened: str, why: str, **details: Any) -> None:
        self._move(name, happened, why, **details)
        self._start_afresh(name)
        self._suspect([other for other in self.order if name in self._ancestors[other]])

    def _suspect(self, names: list[str]) -> None:
        for name in names:
            self.standings[name].due = self.standings[name].state == "passed"

    def _start_afresh(self, name: str) -> None:
        standing = self.standings[name]
        standing.evidence = Evidence()
        standing.spent_trials, standing.spent_seconds, standing.failures_in_a_row = 0, 0.0, 0

    def _extend(self, name: str, why: str, by: str) -> None:
        """Renew a budget. The evidence stands, or trying again would be a new roll of the dice."""
        standing = self.standings[name]
        standing.spent_trials, standing.spent_seconds = 0, 0.0
        self._move(name, "extended", why, by=by)

    def _settle(self) -> None:
        for name, standing in self.standings.items():
            waiting = self.waits_for(name)
            if standing.state == "locked" and not waiting:
                self._move(name, "unlocked")
            elif standing.state in ("learning", "failed") and waiting:
                # Its failures may have been the prerequisite's, so they are not held against it.
                self._move(name, "locked", f"set aside while {waiting[0]} is learned again")
                self._start_afresh(name)

    def _proof(self, name: str) -> dict[str, Any]:
        evidence = self.standings[name].evidence
        return {
            "trials": evidence.trials,
            "successes": sum(evidence.successes),
            "evidence": self.verdict(name).model_dump(mode="json"),
        }

    def _move(self, name: str, happened: str, why: str = "", **details: Any) -> None:
        self._models[name].trigger(happened)
        if why:
            self.standings[name].why = details["why"] = why
        self.changes.append(Change(name, happened, details))


def taken_in_order(curriculum: Curriculum) -> list[str]:
    """Order the stages as written, but each after its prerequisites. Raises CycleError."""
    sorter = TopologicalSorter({name: stage.after for name, stage in curriculum.stages.items()})
    sorter.prepare()
    written = {name: at for at, name in enumerate(curriculum.stages)}
    order: list[str] = []
    ready: set[str] = set()
    while sorter.is_active():
        ready.update(sorter.get_ready())
        order.append(min(ready, key=written.__getitem__))
        ready.remove(order[-1])
        sorter.done(order[-1])
    return order
