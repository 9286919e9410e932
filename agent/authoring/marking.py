"""Playing a tree in each case of an expectation file, or just once, and judging the outcome."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from ontogeny.agent.authoring.expectations import Case
from ontogeny.agent.authoring.play import Outcome, Player, Setup, open_run, player_of
from ontogeny.agent.authoring.tally import Tally
from ontogeny.agent.live.company import Company
from ontogeny.behaviours.engine.node import Crash
from ontogeny.behaviours.engine.registry import Registry
from ontogeny.hardware.documents import BadInput
from ontogeny.hardware.documents.files import portable


@dataclass
class Mark:
    name: str
    outcome: Outcome
    misses: list[str]
    """Each expectation that was not met."""
    brain: str | None = None
    run: Path | None = None
    crash: Crash | None = None


def mark(player: Player, name: str, case: Case | None) -> Mark:
    """Play to the end, and compare what happened with `case`, if there is one."""
    tally = Tally(player.tree)
    if case and (case.nodes or case.order):
        player.tree.visitors.append(tally)
    outcome = player.play()
    misses = list(case.misses(outcome, tally)) if case else []
    brain = player.brain.source if player.brain else None
    return Mark(name, outcome, misses, brain, crash=player.crash)


@dataclass(frozen=True)
class Performance:
    """What `ontogeny play` was asked for."""

    tree: str
    setup: Setup
    plugins: Sequence[Path]
    out: Path | None
    record: bool
    tell: Callable[[str], None]
    cases: dict[str, Case] = field(default_factory=dict)
    company: Company = field(default_factory=Company)

    def marks(self) -> Iterator[Mark]:
        """Play each case. Several cases get a numbered run each, inside `out`."""
        registry = Registry(self.plugins)
        for number, (name, case) in enumerate(self.cases.items() or [("", None)], start=1):
            setup = case.given.under(self.setup) if case else self.setup
            out = self.out / str(number) if self.out and len(self.cases) > 1 else self.out
            with ExitStack() as stack:
                run = None
                if self.record:
                    run, brain = open_run(self.tree, setup, registry, self.plugins, out)
                    stack.enter_context(self.company.at(run))
                    player = player_of(run, registry)
                    assert player.pastime
                    self.company.join(player.pastime.host)
                    player.brain = brain  # The original, to be named rather than the run's copy.
                else:
                    player = Player(self.tree, setup, registry)
                if player.brain and setup.brain is None:
                    self.tell(f"Using the brain of {player.brain.source}")
                if not case:
                    player.on_say = self.tell
                result = mark(player, name, case)
                if run:
                    result.run = run.path
                    run.finish({"status": result.outcome.status, "ticks": result.outcome.ticks})
            yield result


def wake_again(folder: Path, body: str | None, plugins: Sequence[Path], company: Company) -> Mark:
    """Take up a play where it was last saved, or else play it from its beginning."""
    from ontogeny.agent.runs.folder import Run, lock_run, read_manifest
    from ontogeny.hardware.real.body import RealBody, load_any_body

    read_manifest(folder).require_plugins(plugins)
    with company.at(run := Run(folder, lock_run(folder))):
        own = load_any_body(run.manifest.body) if run.manifest.body else None
        if isinstance(own, RealBody) and not own.rehearsal and not body:
            fix = f"add --body {run.manifest.body}"
            raise BadInput(f"a physical robot moves only if it is named; {fix}")
        if body and portable(body, "ontogeny.hardware.bodies") != run.manifest.body:
            raise BadInput(f"{folder} keeps its body; leave out --body")
        player = player_of(run, Registry(plugins))
        assert player.pastime
        company.join(player.pastime.host)
        result = mark(player, "", None)
        result.run = folder
        run.finish({"status": result.outcome.status, "ticks": result.outcome.ticks})
    return result
