"""Running a sweep: the one loop that hands out jobs and records what comes back."""

import heapq
import pickle
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from ontogeny.agent.experiments.crew import LostError
from ontogeny.agent.experiments.jobs import Files, Outcome
from ontogeny.agent.experiments.ledger import Ledger, Unit
from ontogeny.agent.experiments.meter import Meter
from ontogeny.agent.experiments.parcels import left_behind, stranded
from ontogeny.agent.experiments.pools import ClusterGoneError, Pool, open_pool
from ontogeny.agent.experiments.results import Results
from ontogeny.agent.experiments.sweeps import Sweep
from ontogeny.agent.runtime import signals

MAX_QUEUED_BYTES = 500_000_000


def run_sweep(
    sweep: Sweep,
    out: Path,
    jobs: int | None = None,
    cluster: str | None = None,
    report: bool = True,
    retry: bool = False,
) -> Results:
    """Do all of a sweep that `out` does not yet hold, and write its table and report there.

    `retry` does the failed jobs again. After Ctrl-C, the results say why they are `stopped`.
    """
    ledger, stopped = Ledger(sweep, Path(out)), ""
    with ExitStack() as held:
        with signals.stop_on_signals(), open_pool(jobs, cluster) as pool:
            held.enter_context(ledger.opened(retry))
            before = sum(unit.error is not None for unit in ledger.units.values())
            try:
                with Meter(sweep, ledger, pool.about) as meter:
                    _Dispatcher(ledger, pool, meter).run()
            except signals.Stopped as stop:
                stopped = str(stop)
            except ClusterGoneError:
                stopped = f"stopped by the loss of the scheduler at {cluster}"
        results = Results.read(ledger.out)
        results.stopped, results.reused = stopped, before
        results.write_csv()
        if report:
            from ontogeny.agent.experiments.report import write_report

            write_report(results)
    return results


class _Dispatcher:
    def __init__(self, ledger: Ledger, pool: Pool, meter: Meter) -> None:
        self._ledger, self._pool, self._meter = ledger, pool, meter
        self._units = list(ledger.units.values())
        self._ready = [
            unit.number
            for unit in self._units
            if unit.error is None and (not unit.parent or unit.parent.error is not None)
        ]
        """A heap, so that one seed is finished before the next is begun."""
        self._under_way: dict[Future[bytes], tuple[Unit, int]] = {}

    def run(self) -> None:
        while self._ready or self._under_way:
            signals.check()
            self._hand_out()
            done, _ = wait(self._under_way, timeout=0.2, return_when=FIRST_COMPLETED)
            for future in done:
                unit, _ = self._under_way.pop(future)
                try:
                    self._finish(unit, *pickle.loads(self._pool.result(future)))
                except LostError as error:
                    self._finish(unit, Outcome(error=str(error)), {})
            if self._pool.gone():
                raise ClusterGoneError

    def _hand_out(self) -> None:
        queued = sum(size for _, size in self._under_way.values())
        while self._ready and len(self._under_way) < self._pool.room and queued < MAX_QUEUED_BYTES:
            unit = self._units[heapq.heappop(self._ready)]
            if unit.parent and unit.parent.error:
                self._finish(unit, Outcome(error=unit.parent.error), {})
                continue
            job = self._ledger.job(unit)
            # What is `given` travels once, as the job's parent.
            sent = pickle.dumps(replace(job, recipe=replace(job.recipe, given={})))
            self._under_way[self._pool.submit(sent)] = unit, len(sent)
            queued += len(sent)

    def _finish(self, unit: Unit, outcome: Outcome, files: Files) -> None:
        # A run that could not find a file which is here is not the run that was asked for.
        if name := stranded(unit.recipe.parcel, outcome.missed):
            outcome.error = left_behind(str(name))
        self._ledger.record(unit, outcome, files)
        self._meter.tell(unit, outcome)
        for child in (child for child in unit.children if child.error is None):
            heapq.heappush(self._ready, child.number)
