from pathlib import Path

from ontogeny.agent.runs.checkpoints import read_checkpoint
from ontogeny.agent.runs.reader import Log

WHOLE_STAGE = '''
from ontogeny.agent.evaluation import Examiner
from ontogeny.behaviours.engine.leaf import Leaf
from ontogeny.hardware.interface import Request
from ontogeny.hardware.sim.caregiver import Routine


class Clap(Routine):
    what = "clap"

    def run(self):
        self.caregiver.shown = "a clap"
        yield


class Count(Leaf):
    """Counts the claps of a lifetime, and measures how wide its sight is."""

    needs_robot = True

    def run(self):
        self.mind.caregiver.ask(Request("clap"))
        yield from self.pause(0.1)
        learner = self.mind.brain.extras.setdefault("count", {"claps": 0})
        learner["claps"] += 1
        self.report("claps", learner["claps"])
        self.report("width", self.mind.observation.frames[0].image.shape[1])


class Severe(Examiner):
    stage = "counting"

    def score(self):
        return {"success": False, "shown": self.being.caregiver.shown}
'''


def test_a_plugin_adds_a_whole_stage_which_the_referee_scores_but_cannot_hold_back(cli, write):
    write("counting.py", WHOLE_STAGE)
    write("trees/count.yaml", "root: count")
    write(
        "own.yaml",
        """
        stages:
          counting:
            tree: trees/count.yaml
            settings: {camera.width: 80}
            pass: {success_rate: {at_least: 0.5}}
          more: {after: counting, tree: trees/count.yaml, pass: {claps: {reaches: 7}}}
        """,
    )
    run = ("run", "own.yaml", "--plugin", "counting.py", "--out", "run")
    assert cli(*run, "--until", "counting").status == 0
    assert "--plugin counting.py" in cli("run", "run", "--resume").err
    assert cli(*run, "--resume").status == 0

    trials = Log("run").trials()
    assert [trial["measures"]["claps"] for trial in trials] == [1, 2, 3, 4, 5, 6, 7]
    assert [trial["measures"]["width"] for trial in trials] == [80] * 5 + [320] * 2
    assert trials[0]["referee"] == {"success": False, "shown": "a clap"}
    assert read_checkpoint(Path("run")).brain["extras"]["count"] == {"claps": 7}
    assert cli("replay", "run", "--plugin", "counting.py").status == 0
