"""A file handed to a run, as the inbox records it.

An `upload` entry names a file in the run's `uploads` folder. Its outcome is a second entry, whose
key is made from the first one's id, so there is only ever one. The file goes when all is done.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from pydantic import BaseModel, Field, ValidationError

from ontogeny.agent.runs import inbox
from ontogeny.agent.teaching import media
from ontogeny.agent.teaching.particulars import Particulars

FOLDER = "uploads"
UPLOAD, MISUNDERSTOOD, WITHDRAWN = "upload", "misunderstood", "withdrawn"
REMARK, RENAME = "remark", "rename"
STORED_NAME = r"[0-9a-f]{24}\.[a-z0-9]{3,4}"


class Label(BaseModel):
    """The details of an `upload` entry."""

    file: str = Field(pattern=f"^{STORED_NAME}$")
    source: str
    """The sender's name for the file. It is text, and never part of a path."""
    digest: str
    particulars: Particulars
    models: Path | None = None
    beside: dict[str, str] = {}
    """The texts of the files that a tree brings with it, by name."""

    @property
    def title(self) -> str:
        return self.source.rpartition(".")[0]

    @property
    def name(self) -> str:
        return self.particulars.name or self.title

    @property
    def kind(self) -> str:
        """What it shows, or `video` if only watching it will tell."""
        medium = media.MEDIA.get(media.suffix_of(self.file), media.VIDEO)
        return self.particulars.kind or ("video" if medium is media.VIDEO else medium.holds[0])


@dataclass(frozen=True)
class Upload:
    run: Path
    id: int
    posted: float
    label: Label

    @classmethod
    def of(cls, run: Path, heading: inbox.Heading) -> Self | None:
        try:
            label = Label.model_validate(heading.details) if heading.kind == UPLOAD else None
        except ValidationError:
            return None
        return cls(run, heading.id, heading.posted, label) if label else None

    @property
    def path(self) -> Path:
        return self.run / FOLDER / self.label.file

    @property
    def outcome_key(self) -> str:
        return f"outcome:{self.id}"

    def outcome(self) -> inbox.Heading | None:
        return next(iter(inbox.headings(self.run, key=self.outcome_key)), None)

    def conclude(self, kind: str, why: str = "") -> None:
        """Record an outcome that asks nothing of the robot, unless there is one already."""
        inbox.post(self.run, kind, {"of": self.id, "why": why}, key=self.outcome_key)
