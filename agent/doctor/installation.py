"""Whether the installation works, and which of its extras it has."""

import importlib
import platform
from importlib import metadata
from importlib.util import find_spec

from ontogeny.agent.doctor.findings import Findings
from ontogeny.hardware.extras import EXTRAS, install_command

_NEEDED = ("numpy", "scipy", "cv2", "mujoco", "py_trees", "transitions", "yaml", "pydantic", "av")


def examine_installation(findings: Findings) -> None:
    findings.facts.append(
        f"ontogeny {metadata.version('ontogeny')} on Python {platform.python_version()}"
    )
    for module in _NEEDED:
        try:
            importlib.import_module(module)
        except ImportError as error:
            findings.problems.append(f"{module} does not load ({error}); install ontogeny again")
    for extra, module in EXTRAS.items():
        state = "installed" if find_spec(module) else f"absent; to add it: {install_command(extra)}"
        findings.facts.append(f"extra {extra}: {state}")
