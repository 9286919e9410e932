"""Raise the SO-101 to `grasp` through a maker's SDK and the emulator, and watch the table.

python benchmarks/bodies/rehearsal.py ../shared/data [--driver dynamixel] [--seeds 3]
"""

import argparse
import tempfile
from contextlib import closing
from pathlib import Path

from ontogeny.agent.curriculum.school import School
from ontogeny.agent.doctor.findings import Findings
from ontogeny.agent.doctor.visits import Visit
from ontogeny.agent.evaluation import Evaluation
from ontogeny.agent.runs.folder import Run
from ontogeny.agent.runtime.signals import Stopped
from ontogeny.behaviours.engine.registry import Registry
from ontogeny.hardware.documents import dump
from ontogeny.hardware.sim.referee import Referee


def rehearse(arguments, seed, folder):
    model = {"body.model": str(arguments.data / "bodies" / "so101")}
    body = Visit.asked("so101", arguments.driver, seed=seed, changes=model).record(Findings())
    file = folder / f"{seed}.yaml"
    file.write_text(dump(body.model_dump(mode="json")), encoding="utf-8")
    asked = {"curriculum": "default", "set": {}, "until": "grasp"}
    with Run.create(folder / str(seed), "run", seed, asked, str(file)) as run:
        school, touching = School(run, Registry()), []
        with closing(school.being) as being:
            referee = Referee(being.caregiver)
            school.agent.watchers.append(lambda notes: touching.append(referee.collided()))
            for _ in school.attend("grasp"):
                pass
    passed = school.progress.complete("grasp")
    wire = being.bench.wire
    line = (
        f"seed {seed}: grasp {'passed' if passed else 'NOT passed'} after "
        f"{being.bench.now() / 60:.1f} min and {wire.packets} packets; {sum(touching)} ticks on "
        f"the table; {sum(servo.stored_writes for servo in wire.servos.values())} EEPROM writes"
    )
    evaluation = Evaluation(being.brain(), "grasp", seed + 1)
    with closing(evaluation.being):
        grasped = sum(evaluation.trial()["success"] for _ in range(arguments.trials))
    return f"{line}; then grasped {grasped} of {arguments.trials}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with bodies/")
    parser.add_argument("--driver", default="feetech")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--first-seed", type=int, default=101)
    parser.add_argument("--trials", type=int, default=20)
    parser.add_argument("--keep", type=Path, help="a folder to leave the runs in")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        folder.mkdir(exist_ok=True)
        for seed in range(arguments.first_seed, arguments.first_seed + arguments.seeds):
            try:
                print(rehearse(arguments, seed, folder), flush=True)
            except Stopped as stop:
                print(f"seed {seed}: {stop}", flush=True)


if __name__ == "__main__":
    main()
