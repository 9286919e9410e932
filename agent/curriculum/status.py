"""Where a run stands and why, read from its folder; and what a person can do about it."""

import getpass
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from ontogeny.agent.curriculum.criteria import Verdict, count, figure
from ontogeny.agent.curriculum.progress import ACTIONS, Progress
from ontogeny.agent.runs import inbox
from ontogeny.agent.runs.checkpoints import CHECKPOINT, read_checkpoint
from ontogeny.agent.runs.durable import Damaged
from ontogeny.agent.runs.folder import is_live
from ontogeny.agent.runs.manifest import read_manifest
from ontogeny.hardware.clock import TICK_S
from ontogeny.hardware.documents import BadInput


@dataclass(frozen=True)
class RunStatus:
    path: Path
    progress: Progress
    """As of the last checkpoint, with the `pending` actions applied."""
    ticks: int
    postures: int
    live: bool
    pending: list[dict[str, str]]

    @classmethod
    def read(cls, path: Path) -> "RunStatus":
        if read_manifest(path).kind != "run":
            raise BadInput(f"{path} played one tree and has no curriculum; try `log summary`")
        if (checkpoint := read_checkpoint(path)) is None:
            raise BadInput(f"{path} has saved nothing yet; wait, or use `run --resume`")
        try:
            progress = Progress.restore(checkpoint.state["curriculum"])
            postures = checkpoint.state["postures"]
        except (ValidationError, KeyError) as error:
            raise Damaged(path / CHECKPOINT, "its curriculum cannot be read") from error
        pending = []
        for entry in inbox.entries(path, after=checkpoint.inbox):
            if entry.kind in ACTIONS:
                with suppress(BadInput):  # The run will refuse it too, on the record.
                    progress.obey(entry.kind, entry.details)
                    pending.append({"action": entry.kind, **entry.details})
        return cls(path, progress, checkpoint.tick, postures, is_live(path), pending)

    def request(self, action: str, stage: str, why: str = "", by: str | None = None) -> None:
        """Post an action that makes sense. The run carries it out before its next trial."""
        details = {"stage": stage, "by": by or _user(), "why": why}
        self.progress.act(action, **details)
        inbox.post(self.path, action, details)
        self.pending.append({"action": action, **details})

    @property
    def robot_s(self) -> float:
        return round(self.ticks * TICK_S, 3)

    @property
    def headline(self) -> str:
        progress = self.progress
        if progress.graduated:
            return f"Graduated: passed {count(len(progress.named('passed')), 'stage')}."
        turn = progress.next()
        if turn is None:
            failed = progress.named("failed")
            if not failed:
                return "Nothing to learn: this body can do none of the stages."
            name = min(failed, key=lambda name: bool(progress.standings[name].held))
            standing = progress.standings[name]
            failure = standing.evidence.last_failure
            return f"Fell short: {name} {standing.why}." + (failure and f" Last failure: {failure}")
        doing = f"{'probing' if turn.probe else 'learning'} {turn.stage}"
        return f"Now {doing}." if self.live else f"Stopped; it will go on by {doing}."

    def state(self, name: str) -> str:
        standing = self.progress.standings[name]
        return "held" if standing.held else standing.state

    def reason(self, name: str) -> str:
        """Say why a stage is where it is."""
        progress, standing = self.progress, self.progress.standings[name]
        if standing.state == "locked":
            reasons = [f"waits for {' and '.join(progress.waits_for(name))}", standing.why]
        elif standing.state == "learning":
            reasons = [standing.why, progress.verdict(name).missing]
        elif any(standing.doubts):
            reasons = [standing.why, "a probe went badly, so it is being probed again"]
        else:
            return "; ".join(filter(None, [standing.why, _not_in(standing.held, standing.why)]))
        return "; ".join(filter(None, [standing.held, *reasons]))

    def as_json(self) -> dict[str, Any]:
        return {
            "run": str(self.path),
            "graduated": self.progress.graduated,
            "live": self.live,
            "summary": self.headline,
            "ticks": self.ticks,
            "robot_s": self.robot_s,
            "postures": self.postures,
            "stages": [self._stage(name) for name in self.progress.order],
            "pending": self.pending,
        }

    def _stage(self, name: str) -> dict[str, Any]:
        standing, verdict = self.progress.standings[name], self.progress.verdict(name)
        return {
            "name": name,
            "passed": standing.state == "passed",
            "trials": standing.trials,
            "state": self.state(name),
            "reason": self.reason(name),
            "probes": standing.probes,
            "relapses": standing.relapses,
            "last_failure": standing.evidence.last_failure or None,
            "criteria": [leaf.model_dump(exclude={"parts"}) for leaf in verdict.leaves()],
        }

    def as_text(self) -> str:
        lines = [self.headline, ""]
        for name in self.progress.order:
            lines += self._stage_lines(name)
        for entry in self.pending:
            when = "before its next trial" if self.live else "when it is resumed"
            lines.append(f"The run will log '{entry['action']} {entry['stage']}' {when}.")
        return "\n".join(lines).rstrip()

    def _stage_lines(self, name: str) -> list[str]:
        standing = self.progress.standings[name]
        budget = self.progress.curriculum.stages[name].budget
        if standing.state == "learning":
            spent = f"{standing.spent_trials} of {count(budget.trials, 'trial')} used"
            if budget.seconds:
                spent += f", {standing.spent_seconds:.0f} of {budget.seconds:g} s"
            about = "; ".join(filter(None, [standing.held, standing.why, spent]))
        else:
            about = self.reason(name)
        if standing.probes:
            about += f"; probed {count(standing.probes, 'time')}"
        lines = [f"{name} [{self.state(name)}]: {about}"]
        if standing.state not in ("locked", "skipped"):
            for part in self.progress.verdict(name).parts:
                lines += _criterion_lines(part, "  ", explain=standing.state == "learning")
            if standing.state != "passed" and standing.evidence.last_failure:
                lines.append(f"  last failure: {standing.evidence.last_failure}")
        return [*lines, ""]


def clock(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes}:{rest:02}"


def _criterion_lines(verdict: Verdict, indent: str, explain: bool) -> list[str]:
    start = f"{indent}{'met    ' if verdict.met else 'NOT MET'}  {verdict.name}"
    if verdict.parts:
        parts = [_criterion_lines(part, indent + "  ", explain) for part in verdict.parts]
        return [f"{start} of:", *(line for part in parts for line in part)]
    line = f"{start}: {verdict.wanted}; value {figure(verdict.value)}"
    if verdict.confidence:
        line += f", {100 * verdict.confidence:.4g}% bound {figure(verdict.bound)}"
    return [line, f"{indent}{'':9}{verdict.missing}"] if explain and verdict.missing else [line]


def _not_in(part: str, text: str) -> str:
    return "" if part in text else part


def _user() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError, ImportError):  # A container's user may have no name.
        return "an operator"
