"""Whether the installation works, and which of its extras it has."""

import importlib
import platform
from importlib import metadata

from ontogeny.agent.doctor.findings import Findings

_NEEDED = ("numpy", "scipy", "cv2", "mujoco", "py_trees", "transitions", "yaml", "pydantic", "av")
_EXTRAS = {"feetech": "ftservo-python-sdk", "dynamixel": "dynamixel-sdk", "methods": "scikit-learn"}


def examine_installation(findings: Findings) -> None:
    findings.facts.append(
        f"ontogeny {metadata.version('ontogeny')} on Python {platform.python_version()}"
    )
    for module in _NEEDED:
        try:
            importlib.import_module(module)
        except ImportError as error:
            findings.problems.append(f"{module} does not load ({error}); install ontogeny again")
    for extra, package in _EXTRAS.items():
        try:
            findings.facts.append(f"extra {extra}: {package} {metadata.version(package)}")
        except metadata.PackageNotFoundError:
            findings.facts.append(f"extra {extra}: absent; pip install 'ontogeny[{extra}]' adds it")
