"""Where documents' bytes come from. A run swaps in a disk that serves its own copies."""

import os
from collections.abc import Callable
from contextvars import ContextVar
from pathlib import Path

from ontogeny.hardware.documents.syntax import MAX_BYTES

DOCUMENTS = "*.yaml"


class Disk:
    def is_file(self, path: Path) -> bool:
        return os.path.isfile(path)  # noqa: PTH113 (Path.is_file raises on an overlong name)

    def read(self, path: Path) -> bytes:
        """Return a file's content, or just enough of it to show that it is too large."""
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)

    def documents_in(self, folder: Path) -> set[str]:
        """Return the names of a folder's YAML files."""
        return {file.name for file in folder.glob(DOCUMENTS)}

    def kept(self, name: str, make: Callable[[], str]) -> str:
        """Return a text that is made from other files. A run makes it once, and keeps it."""
        return make()


disk: ContextVar[Disk] = ContextVar("disk", default=Disk())  # noqa: B039
