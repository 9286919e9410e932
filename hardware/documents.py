"""The one reader of YAML."""

from pydantic import BaseModel, ConfigDict


class Strict(BaseModel):
    """A part of a document: immutable, with no unknown keys."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)
