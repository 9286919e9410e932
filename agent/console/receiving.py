"""An upload over HTTP: written to disk as it comes, and refused as soon as it is seen to be bad."""

import asyncio
import time
from collections.abc import Mapping
from typing import Any, Self

from fastapi import Request
from fastapi.responses import JSONResponse
from pydantic import Field
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from ontogeny.agent.console.served import Served
from ontogeny.agent.teaching import intake
from ontogeny.agent.teaching.demonstrations import POLL_S, Milestone, Summary
from ontogeny.agent.teaching.particulars import Particulars
from ontogeny.hardware.documents import BadInput, Place, Strict
from ontogeny.hardware.documents.validation import validate

MAX_UPLOADS_AT_ONCE = 16
MAX_SILENCE_S = 30.0
"""An upload that sends nothing for this long is dropped."""


class Waiting(Strict):
    wait: Milestone = "stored"
    timeout: float = Field(default=300, ge=0, le=3600)

    @classmethod
    def read(cls, given: Mapping[str, Any]) -> Self:
        return validate(dict(given), cls.model_validate, cls, Place(None, None))


class Reception:
    def __init__(self, served: Served) -> None:
        self._served, self._under_way = served, 0

    async def receive(self, request: Request) -> JSONResponse:
        given: dict[str, Any] = dict(request.query_params)
        if joints := request.query_params.getlist("joint"):
            given["joint"] = joints
        waiting = Waiting.read({k: given.pop(k) for k in Waiting.model_fields if k in given})
        form = request.headers.get("content-type", "").lower().startswith("multipart/")
        if not (source := given.pop("filename", "")) or form:
            raise BadInput(
                "send the file itself as the body, and its name in the address, as in "
                "curl --data-binary @wave.bvh '.../api/demonstrations?filename=wave.bvh'"
            )
        particulars = Particulars.read(given)
        if self._under_way >= MAX_UPLOADS_AT_ONCE:
            raise intake.Full(f"{MAX_UPLOADS_AT_ONCE} uploads are under way; send this later")
        self._under_way += 1
        try:
            receipt = await self._store(request, source, particulars)
        finally:
            self._under_way -= 1
        summary = await self.after(receipt.id, waiting, request)
        answer = {"accepted": True, "repeated": receipt.repeated, **summary}
        if waiting.wait != "stored" and summary["state"] == "failed" and not summary["card"]:
            return JSONResponse(answer | {"accepted": False, "error": summary["why"]}, 422)
        return JSONResponse(answer, 200 if receipt.repeated else 202)

    async def after(self, id_: int, waiting: Waiting, request: Request) -> Summary:
        """Return a demonstration once it has got so far, or when the time is up."""
        demonstrations, began = self._served.demonstrations, time.monotonic()
        while waiting.wait != "stored" and (waited := time.monotonic() - began) < waiting.timeout:
            if await asyncio.to_thread(demonstrations.reached, id_, waiting.wait):
                break
            if await request.is_disconnected():
                break
            await asyncio.sleep(POLL_S if waited < 1 else 10 * POLL_S)
        return await asyncio.to_thread(demonstrations.one, id_)

    async def _store(
        self, request: Request, source: str, particulars: Particulars
    ) -> intake.Receipt:
        size, key = request.headers.get("content-length"), request.headers.get("idempotency-key")
        arrival = await asyncio.to_thread(
            intake.Arrival, self._served.run, source, particulars, int(size or 0), key
        )
        try:
            chunks = request.stream()
            while chunk := await asyncio.wait_for(anext(chunks, b""), MAX_SILENCE_S):
                await asyncio.to_thread(arrival.write, chunk)
            return await asyncio.to_thread(arrival.commit, self._served.models)
        except (ClientDisconnect, TimeoutError):
            raise HTTPException(408, "the upload broke off, and nothing was stored") from None
        finally:
            await asyncio.to_thread(arrival.close)
