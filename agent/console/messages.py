"""Reading the JSON that is sent to the console."""

from typing import TypeVar

from fastapi import Request
from pydantic_core import from_json

from ontogeny.hardware.documents import BadInput, Place, Strict
from ontogeny.hardware.documents.validation import validate

Model = TypeVar("Model", bound=Strict)


async def body_of(request: Request, model: type[Model]) -> Model:
    """The body is JSON whatever its Content-Type says, since `curl -d` calls it a form."""
    return read(await request.body() or b"{}", model)


def read(text: str | bytes, model: type[Model]) -> Model:
    try:
        data = from_json(text)
    except (ValueError, TypeError) as error:
        raise BadInput(f"that is not JSON: {error}") from None
    if not isinstance(data, dict):
        raise BadInput("send one JSON object, in braces")
    return validate(data, model.model_validate, model, Place(None, None))
