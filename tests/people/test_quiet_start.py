import subprocess
import sys

SCRIPT = """
import os, pathlib, sys
from ontogeny.hardware.sources.models import pose_models
from ontogeny.skills.people.blazepose import BlazePose
BlazePose(*pose_models("full", pathlib.Path(sys.argv[1]), print))
os.write(2, b"still heard")
"""


def test_loading_the_networks_prints_nothing(models):
    """In a new process, since LiteRT greets only once in each."""
    done = subprocess.run([sys.executable, "-c", SCRIPT, models], capture_output=True, check=True)
    assert (done.stdout, done.stderr) == (b"", b"still heard")
