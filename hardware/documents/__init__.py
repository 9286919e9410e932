"""The one reader of YAML: line-aware, bounded, and free of YAML 1.1's surprises."""

from ontogeny.hardware.documents.files import Document, load, locate, read
from ontogeny.hardware.documents.located import Place
from ontogeny.hardware.documents.overrides import assignments, override
from ontogeny.hardware.documents.problems import BadInput, Problem, quoted, suggest
from ontogeny.hardware.documents.storage import Disk, disk
from ontogeny.hardware.documents.syntax import dump
from ontogeny.hardware.documents.validation import Strict

__all__ = [
    "BadInput",
    "Disk",
    "Document",
    "Place",
    "Problem",
    "Strict",
    "assignments",
    "disk",
    "dump",
    "load",
    "locate",
    "override",
    "quoted",
    "read",
    "suggest",
]
