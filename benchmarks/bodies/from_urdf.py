"""Type the manual's commands, and nothing else, on a URDF.

python benchmarks/bodies/from_urdf.py ../shared/data/bodies/so101/so101_new_calib.urdf
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

MANUAL = Path(__file__).parents[2] / "docs" / "own-robot.md"


def main():
    model = Path(sys.argv[1]).resolve()
    block = re.search(r"```console\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL)
    lines = block[1].splitlines()
    names = {"arm.urdf": str(model), "arm.yaml": f"{model.stem}.yaml"}
    with tempfile.TemporaryDirectory() as folder:
        for line in lines:
            words = [names.get(word, word) for word in line.split()[2:]]
            command = [Path(sys.executable).with_name("ontogeny"), *words]
            done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
            print(line, *done.stdout.splitlines()[-2:], sep="\n    ", flush=True)
            if done.returncode:
                sys.exit(f"exit status {done.returncode}: {done.stderr[-500:]}")
    print(f"{len(lines)} lines typed, and no file edited.")


if __name__ == "__main__":
    main()
