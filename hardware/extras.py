"""Libraries that few need: what each extra brings, and how to install one that is missing."""

import json
from importlib.util import find_spec

from ontogeny.hardware.documents import BadInput, Place

EXTRAS = {
    "cluster": "distributed",
    "dynamixel": "dynamixel_sdk",
    "feetech": "scservo_sdk",
    "methods": "sklearn",
}
"""Each extra of pyproject.toml, and the module by which it is known to be there."""


def require(module: str, user: str, place: Place | None = None) -> None:
    """Refuse if a module that `user`, such as "--cluster", needs is absent. Imports nothing."""
    if find_spec(module) is None:
        extra = next((extra for extra, brought in EXTRAS.items() if brought == module), None)
        fix = f"run: {install_command(extra)}" if extra else "install the package that has it"
        raise BadInput((place or Place(None, None)).problem(f"{user} needs {module}; {fix}"))


def install_command(extra: str) -> str:
    """Return the command that adds an extra, from wherever this copy was installed (PEP 610)."""
    from importlib import metadata
    from urllib.parse import quote, urlsplit
    from urllib.request import url2pathname

    records = (
        each.read_text("direct_url.json") for each in metadata.distributions(name="ontogeny")
    )
    origin = json.loads(next(filter(None, records), "{}"))
    url = quote(origin.get("url", ""), safe="%/:@?=&+")  # pip records a git URL's spaces bare
    if vcs := origin.get("vcs_info"):
        return f'pip install "ontogeny[{extra}] @ {vcs["vcs"]}+{url}@{vcs["commit_id"]}"'
    if url.startswith("file:"):
        editable = "-e " if origin.get("dir_info", {}).get("editable") else ""
        return f'pip install {editable}"{url2pathname(urlsplit(url).path)}[{extra}]"'
    return f'pip install "ontogeny[{extra}] @ {url}"' if url else f'pip install ".[{extra}]"'
