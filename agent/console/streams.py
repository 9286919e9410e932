"""The routes that take a person frame by frame: as keypoints, or as a camera's pictures."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

import numpy as np
from fastapi import APIRouter, Request, WebSocket, WebSocketDisconnect

from ontogeny.agent.console import camera
from ontogeny.agent.console.messages import body_of, read
from ontogeny.agent.console.mirroring import Message, Mirroring
from ontogeny.agent.console.served import Served
from ontogeny.hardware.documents import BadInput
from ontogeny.skills.people.keypoints import ARMS, HIPS, JOINTS, SHOULDERS

MAX_CAMERAS = 2
MAX_MESSAGES_PER_S = 500
_BONES = [
    [JOINTS[a], JOINTS[b]]
    for a, b in (
        *(SHOULDERS, HIPS, *zip(SHOULDERS, HIPS, strict=True)),
        *(arm[n : n + 2] for arm in ARMS.values() for n in (0, 1)),
    )
]


def stream_routes(served: Served) -> APIRouter:
    router = APIRouter()
    posted = Mirroring(served, "keypoints")
    cameras: list[camera.Camera] = []

    @router.post("/keypoints")
    async def post_keypoints(request: Request) -> dict[str, Any]:
        arrived = time.monotonic()
        return await asyncio.to_thread(posted.hear, await body_of(request, Message), arrived)

    @router.websocket("/keypoints")
    async def stream_keypoints(socket: WebSocket) -> None:
        await socket.accept()
        await _converse(socket, Mirroring(served, "keypoints"), None)

    @router.websocket("/camera")
    async def stream_pictures(socket: WebSocket) -> None:
        await socket.accept()
        if len(cameras) >= MAX_CAMERAS:
            await _part(socket, f"{MAX_CAMERAS} cameras are on already; switch one off")
            return
        cameras.append(eye := camera.Camera(served.models))
        mirroring, newest = Mirroring(served, "webcam"), _Newest()
        tracking = asyncio.create_task(_track(socket, eye, mirroring, newest))
        try:
            await _converse(socket, mirroring, newest)
        finally:
            tracking.cancel()
            eye.close()
            cameras.remove(eye)

    return router


class _Newest:
    """Holds one picture. A picture that comes before the last was taken replaces it."""

    def __init__(self) -> None:
        self._queue: asyncio.Queue[tuple[float, bytes]] = asyncio.Queue(1)
        self.take = self._queue.get

    def put(self, arrived: float, jpeg: bytes) -> None:
        if self._queue.full():
            self._queue.get_nowait()
        self._queue.put_nowait((arrived, jpeg))


async def _converse(socket: WebSocket, mirroring: Mirroring, pictures: _Newest | None) -> None:
    """Answer each text in turn, until the other end goes. Then the robot stops mirroring."""
    try:
        while (received := await socket.receive())["type"] == "websocket.receive":
            arrived, jpeg = time.monotonic(), received.get("bytes")
            if pictures and jpeg is not None:
                pictures.put(arrived, jpeg)
            else:
                await _answer(socket, _hear, mirroring, jpeg or received.get("text") or "", arrived)
            await asyncio.sleep(arrived + 1 / MAX_MESSAGES_PER_S - time.monotonic())
    finally:
        await asyncio.to_thread(mirroring.leave)


async def _track(
    socket: WebSocket, eye: camera.Camera, mirroring: Mirroring, pictures: _Newest
) -> None:
    try:
        while (said := await asyncio.to_thread(eye.listen))[0] == camera.NOTICE:
            await _say(socket.send_json({"notice": said[1]}))
        await _say(socket.send_json({"ready": True}))
        while True:
            await _answer(socket, _look, eye, mirroring, *await pictures.take())
    except (BadInput, camera.Blind) as error:
        await _part(socket, str(error))


def _hear(mirroring: Mirroring, text: str | bytes, arrived: float) -> dict[str, Any]:
    return mirroring.hear(read(text, Message), arrived)


def _look(eye: camera.Camera, mirroring: Mirroring, arrived: float, jpeg: bytes) -> dict[str, Any]:
    person, size = eye.look(arrived, jpeg)
    seen = mirroring.see(arrived, person)
    shares = zip(JOINTS, (person.pixels / size).round(4), strict=True) if person else ()
    points = {joint: xy.tolist() for joint, xy in shares if np.isfinite(xy).all()}
    bones = [bone for bone in _BONES if points.keys() >= set(bone)]
    return {"points": points, "bones": bones, "seen": seen, "recording": mirroring.recording}


async def _answer(socket: WebSocket, work: Callable[..., dict[str, Any]], *arguments: Any) -> None:
    try:
        answer = await asyncio.to_thread(work, *arguments)
    except BadInput as error:
        answer = {"error": str(error)}
    await _say(socket.send_json(answer))


async def _part(socket: WebSocket, why: str) -> None:
    await _say(socket.send_json({"error": why}))
    await _say(socket.close())


async def _say(sending: Awaitable[None]) -> None:
    with suppress(WebSocketDisconnect, RuntimeError):  # it has gone, as `receive` will find
        await sending
