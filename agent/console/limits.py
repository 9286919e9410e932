"""How much, and how often, the console may be sent. Stop is exempt from all of it."""

import time

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ontogeny.agent.console.guard import refuse

MAX_MESSAGE_BYTES = 2_000_000
"""Of a websocket's message, or of any request that is not an upload."""
MAX_REQUESTS_PER_S = 200
"""Of those that change something. Five seconds' worth may come at once."""
_BURST_S = 5
_STOP, _UPLOAD = "/api/stop", "/api/demonstrations"
_TOO_LARGE = f"this request may be at most {MAX_MESSAGE_BYTES // 10**6} MB"


class Limits:
    """It stands inside the guard, so that a stranger's requests use up nobody's allowance."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app
        self._paid_until = 0.0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path = scope.get("path", "").removeprefix(scope.get("root_path", ""))
        if scope["type"] == "lifespan" or path == _STOP:
            await self.app(scope, receive, send)
        elif scope.get("method") not in ("GET", "HEAD") and not self._allow():
            why = f"over {MAX_REQUESTS_PER_S} requests a second; slow down"
            await refuse(429, why, {"Retry-After": "1"})(scope, receive, send)
        elif scope["type"] == "websocket" or (scope["method"], path) == ("POST", _UPLOAD):
            await self.app(scope, receive, send)
        elif int(Headers(scope=scope).get("content-length", 0)) > MAX_MESSAGE_BYTES:
            await refuse(413, _TOO_LARGE)(scope, receive, send)
        else:
            await self.app(scope, _counted(receive), send)

    def _allow(self) -> bool:
        now = time.monotonic()
        if self._paid_until - now > _BURST_S:
            return False
        self._paid_until = max(self._paid_until, now) + 1 / MAX_REQUESTS_PER_S
        return True


def _counted(receive: Receive) -> Receive:
    size = 0

    async def counting() -> Message:
        nonlocal size
        message = await receive()
        size += len(message.get("body", b""))
        if size > MAX_MESSAGE_BYTES:
            raise HTTPException(413, _TOO_LARGE)
        return message

    return counting
