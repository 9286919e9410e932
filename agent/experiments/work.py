"""Carrying out one job, in a scratch folder, wherever it has been sent."""

import time
import traceback
from dataclasses import replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ontogeny.agent.curriculum.enrolment import Enrolment
from ontogeny.agent.curriculum.forks import Origin
from ontogeny.agent.curriculum.school import School
from ontogeny.agent.experiments import jobs
from ontogeny.agent.experiments.jobs import Childhood, Experiment, Files, Job, Moment, Outcome
from ontogeny.agent.experiments.measurements import cells_of, childhood_cells
from ontogeny.agent.experiments.parcels import digest, unpacked
from ontogeny.agent.experiments.protocol import Subject
from ontogeny.agent.experiments.protocols import find_protocol
from ontogeny.agent.runs.brains import STARTING_BRAIN
from ontogeny.agent.runs.checkpoints import CHECKPOINT, Checkpoint, load_checkpoint
from ontogeny.agent.runs.durable import lasting
from ontogeny.agent.runs.locks import LOCK
from ontogeny.agent.runtime.settings import Settings
from ontogeny.behaviours.engine.node import Crash
from ontogeny.behaviours.engine.registry import Registry
from ontogeny.hardware.clock import TICK_S
from ontogeny.hardware.documents import BadInput, Place


def perform(job: Job) -> tuple[Outcome, Files]:
    """Whatever goes wrong is the job's result, with all that it had measured by then."""
    started, outcome = time.process_time(), Outcome(code=jobs.code_identity())
    lasting.set(False)
    with TemporaryDirectory(prefix="ontogeny-job-", ignore_cleanup_errors=True) as scratch:
        root = Path(scratch).resolve()
        folder, parent = root / "job", root / "parent"
        jobs.write_folder(parent, job.parent)
        try:
            with unpacked(job.recipe.parcel, root, outcome.missed) as plugins:
                if isinstance(task := job.recipe.task, Childhood):
                    _raise(job, task, _registry(plugins), parent, folder, outcome)
                else:
                    _experiment(job, task, plugins, parent, folder, outcome)
        except (Exception, SystemExit) as error:
            ours = isinstance(error, BadInput | Crash)
            outcome.error = str(error) if ours else f"{type(error).__name__}: {error}"
            outcome.traceback = "".join(traceback.format_exception(error))
        files = jobs.read_folder(folder)
    files.pop(LOCK, None)
    outcome.checkpoint = digest(files[CHECKPOINT]) if CHECKPOINT in files else ""
    outcome.cpu_s = round(time.process_time() - started, 3)
    return outcome, files


def _registry(plugins: list[Path]) -> Registry:
    """Plugins are loaded afresh for each job, so that none carries anything over to the next."""
    registry = Registry(plugins) if plugins else _without_plugins()
    registry.parsed.clear()
    return registry


_without_plugins = cache(Registry)


def _raise(
    job: Job, task: Childhood, registry: Registry, parent: Path, folder: Path, outcome: Outcome
) -> None:
    plugins = [Path(plugin) for plugin in job.recipe.parcel.plugins]
    asked = Enrolment(
        task.curriculum, task.body, job.seed, folder, task.until, dict(task.changes), plugins
    )
    origin = replace(Origin.find(parent, None), name=job.origin) if job.origin else None
    age = origin.checkpoint.tick if origin and task.shared else 0
    # An infancy that fell short is where every condition ends: none is given a second budget.
    stunted = origin and task.shared and task.shared not in origin.checkpoint.passed
    if stunted:
        jobs.write_folder(folder, job.parent)
        _Album(folder, task.moments).close()
        outcome.cells, outcome.ticks = childhood_cells([folder], task.until)
        return
    try:
        with asked.fork(origin, registry) if origin else asked.begin(registry) as run:
            school, album = School(run, registry), _Album(folder, task.moments)
            for _ in school.attend(task.until):
                seconds = (age + run.log.tick) * TICK_S
                album.note({"s": seconds, "postures": school.being.postures if school.being else 0})
                if task.seconds and seconds >= task.seconds:
                    break
            else:
                run.finish({"graduated": school.progress.graduated, "until": task.until})
            album.close()
    finally:
        if (folder / CHECKPOINT).exists():
            life = [parent, folder] if task.shared else [folder]
            outcome.cells, outcome.ticks = childhood_cells(life, task.until)


class _Album:
    """Keeps the brain of each moment: as it was after the last trial that had ended by then."""

    def __init__(self, run: Path, moments: list[Moment]) -> None:
        self._run, self._waiting, self._last = run, list(moments), b""

    def note(self, now: dict[str, float]) -> None:
        self._keep([moment for moment in self._waiting if now[moment[0]] > moment[1] + 1e-6])
        self._last = (self._run / CHECKPOINT).read_bytes() if self._waiting else b""

    def close(self) -> None:
        """A robot whose childhood has ended stays as it is."""
        self.note({"s": 0, "postures": 0})
        self._keep(list(self._waiting))

    def _keep(self, moments: list[Moment]) -> None:
        for moment in moments:
            self._waiting.remove(moment)
            if self._last:
                jobs.write_folder(self._run, {jobs.brain_file(moment): self._last})


def _experiment(
    job: Job, task: Experiment, plugins: list[Path], parent: Path, folder: Path, outcome: Outcome
) -> None:
    registry, raised = _registry(plugins), CHECKPOINT in job.parent
    file = parent / (CHECKPOINT if raised else STARTING_BRAIN)
    last = load_checkpoint(file) if job.parent else Checkpoint()
    settings = _after(last, task.settings) if raised and last.brain else task.settings
    folder.mkdir()
    subject = Subject(
        job.seed, Settings(**settings), last.brain, registry, folder,
        parent if raised else None, plugins,
    )  # fmt: skip
    kind = find_protocol(task.protocol, registry, Place(None, None))
    for cell in cells_of(task.protocol, kind.model_validate(task.parameters).rows(subject)):
        outcome.cells.append(cell)


def _after(childhood: Checkpoint, settings: dict[str, Any]) -> dict[str, Any]:
    """A brain brings its own body, with the knocks that it has had: they are not dealt twice."""
    body = {k: v for k, v in settings.get("body", {}).items() if k not in ("model", "seed")}
    if "knock_deg" in body:
        had = childhood.state["being"]["robot"]["knock_deg"]
        body["knock_deg"] = max(body["knock_deg"] - had, 0.0)
    return settings | {"body": body}
