"""A play with people about: demonstrations in the middle of its tree, and staying awake after."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from ontogeny.agent.authoring.play import Outcome, Player
from ontogeny.agent.live.host import IDLE, STAYING, Host
from ontogeny.agent.live.work import Work
from ontogeny.agent.runs.values import plain
from ontogeny.agent.runtime.signals import Stopped

if TYPE_CHECKING:
    from ontogeny.agent.runs.folder import Run
    from ontogeny.behaviours.engine.registry import Registry


class Pastime:
    def __init__(self, player: Player, run: Run, registry: Registry) -> None:
        self._player, self._run, self._being = player, run, player.being
        self._work = Work("play", "play", run.manifest.arguments["tree"], player.setup.inputs)
        self._scene = self._being.caregiver.scene if self._being and self._being.simulated else None
        if run.restored and self._being:
            self._being.restore(run.restored["being"])
        self.host = Host(run, player.agent, registry, [self._work])
        self.host.is_saved = run.restored is not None
        self.host.take_up("play", lambda: player.tree)

    def spend(self, play: Callable[[], Outcome]) -> Outcome:
        """Play, unless that was done before the run was last saved; then see to visitors."""
        host, saved = self.host, self._run.restored
        if saved:
            outcome = Outcome(**saved["outcome"])
        elif self._work.source == IDLE and not self._player.setup.ticks and host.lingers(True):
            outcome = self._player.outcome()
            outcome.status, host.work = "success", host.works[IDLE]
            host.settle()
            self._save(outcome)
        else:
            outcome = play()
        try:
            self._stay(outcome)
        except Stopped:
            if not host.lingers(True):  # else this is the way to end it
                raise
        return outcome

    def interlude(self) -> None:
        """If the tree must be left, serve whoever waits, and then begin it again."""
        host, log, being = self.host, self._run.log, self._being
        if not host.calls_away(self._player.tree):
            return
        log.end_trial(None, {}, None, "broken off")
        while host.serve():
            pass
        if being and (own := self._scene):
            caregiver = being.caregiver
            if caregiver.scene.toys != own.toys or caregiver.world.pieces.keys() != own.toys.keys():
                being.set_scene(own)
        self._player.tree = host.take_up("play", self._player.fresh_tree)
        host.agent.context.measures.clear()
        log.begin_trial("play")

    def _stay(self, outcome: Outcome) -> None:
        host, first = self.host, True
        host.work = host.works[IDLE]
        while True:
            host.poll(review=True)
            if host.serve():
                self._save(outcome)
            elif not host.lingers(True):
                return
            elif not host.is_saved:
                host.settle()
                self._save(outcome)
            else:
                if first:
                    ended = f"The tree ended in {outcome.status}. " * bool(outcome.ticks)
                    host.agenda.announce(ended + STAYING)
                first = False
                host.idle()

    def _save(self, outcome: Outcome) -> None:
        being = self._being.state() if self._being else None
        told = plain(vars(outcome) | {"trace": []}) | {"trace": outcome.trace}
        self._run.checkpoint({"being": being, "outcome": told})
        self.host.is_saved = True
