"""What the routes and the page share: one run, and every way to act on it."""

from pathlib import Path


class Served:
    def __init__(self, run: Path, models: Path | None = None) -> None:
        self.run, self.models = run, models
