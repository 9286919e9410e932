"""The HTTP interface, which the page and scripts share. No handler blocks the event loop."""

import asyncio
import time
from dataclasses import asdict
from typing import Any, Literal

from fastapi import APIRouter, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import Field
from starlette.exceptions import HTTPException

from ontogeny.agent.console.messages import body_of
from ontogeny.agent.console.receiving import Reception, Waiting
from ontogeny.agent.console.served import Served
from ontogeny.agent.console.streams import stream_routes
from ontogeny.agent.live.snapshot import MAX_BREAKPOINTS, Pace
from ontogeny.agent.teaching import intake, media
from ontogeny.agent.teaching.demonstrations import Missing, Summary
from ontogeny.agent.teaching.particulars import Name
from ontogeny.hardware.documents import BadInput, Strict

_STATUSES: dict[type[BadInput], int] = {
    Missing: 404,
    intake.Conflict: 409,
    media.TooLarge: 413,
    media.UnknownMedium: 415,
    intake.Full: 429,
}
_FRESH_WITHIN_S = 1.0
_BULKY = ("scenery", "eyes", "work_text", "number")


class _Controls(Strict):
    action: Literal["pause", "resume", "step"] | None = None
    pace: Pace | None = None
    breakpoints: list[str] | None = Field(default=None, max_length=MAX_BREAKPOINTS)


class _Keeping(Strict):
    name: Name | None = None
    replace: bool = False


class _Renaming(Strict):
    name: Name


def add_routes(app: FastAPI, served: Served) -> None:
    api = FastAPI(openapi_url=None, redirect_slashes=False)
    for router in (_robot_routes, _demonstration_routes, stream_routes):
        api.include_router(router(served))
    for kind in (BadInput, HTTPException, RequestValidationError):
        api.add_exception_handler(kind, _refusal)
    app.mount("/api", api)


def _robot_routes(served: Served) -> APIRouter:
    router, remote = APIRouter(), served.remote

    @router.post("/stop")
    async def stop() -> dict[str, Any]:
        """It runs on the loop itself, since every thread may be busy."""
        if live := remote.live:
            remote.stop()
        return {"stopped": live}

    @router.post("/controls")
    async def control(request: Request) -> dict[str, Any]:
        wanted = await body_of(request, _Controls)
        served.require_live()
        if wanted.pace:
            await asyncio.to_thread(remote.set_pace, wanted.pace)
        if wanted.breakpoints is not None:
            await asyncio.to_thread(remote.set_breakpoints, wanted.breakpoints)
        if wanted.action:
            await asyncio.to_thread(getattr(remote, wanted.action))
        return wanted.model_dump(exclude_none=True)

    @router.get("/status")
    async def status() -> dict[str, Any]:
        """A robot that nobody watches takes no snapshots, so wait for one that is new."""
        first = snapshot = await asyncio.to_thread(remote.snapshot)
        deadline = time.monotonic() + _FRESH_WITHIN_S
        while snapshot == first and remote.live and time.monotonic() < deadline:
            await asyncio.sleep(0.02)
            snapshot = await asyncio.to_thread(remote.snapshot)
        about = {"run": str(served.run), "live": remote.live}
        if not (snapshot and about["live"]):
            return about
        return about | {key: value for key, value in vars(snapshot).items() if key not in _BULKY}

    return router


def _demonstration_routes(served: Served) -> APIRouter:
    router, demonstrations = APIRouter(prefix="/demonstrations"), served.demonstrations
    reception = Reception(served)
    router.post("")(reception.receive)

    @router.get("")
    async def everything() -> JSONResponse:
        return await asyncio.to_thread(
            lambda: JSONResponse({"demonstrations": demonstrations.all()})
        )

    @router.get("/{id_}")
    async def one(id_: int, request: Request) -> JSONResponse:
        waiting = Waiting.read(request.query_params)
        return JSONResponse(await reception.after(id_, waiting, request))

    @router.post("/{id_}/keep")
    async def keep(id_: int, request: Request) -> Summary:
        wanted = await body_of(request, _Keeping)
        return await asyncio.to_thread(demonstrations.keep, id_, wanted.name, wanted.replace)

    @router.post("/{id_}/again", status_code=202)
    async def again(id_: int) -> Summary:
        return await asyncio.to_thread(demonstrations.again, id_)

    @router.patch("/{id_}")
    async def rename(id_: int, request: Request) -> Summary:
        wanted = await body_of(request, _Renaming)
        return await asyncio.to_thread(demonstrations.rename, id_, wanted.name)

    @router.delete("/{id_}")
    async def discard(id_: int) -> Summary:
        return await asyncio.to_thread(demonstrations.discard, id_)

    return router


async def _refusal(request: Request, error: Exception) -> JSONResponse:
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code, error.headers)
    if not isinstance(error, BadInput):
        return JSONResponse({"error": "a demonstration's id is a number"}, 404)
    status = _STATUSES.get(type(error), 400)
    said = {"error": str(error), "problems": [asdict(each) for each in error.problems]}
    return JSONResponse(said, status, {"Retry-After": "1"} if status == 429 else None)
