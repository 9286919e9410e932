"""Who may speak to the console. It wraps every route, websocket and static file."""

import hmac
import re
import secrets
from urllib.parse import parse_qs

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import cookie_parser
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

COOKIE = "ontogeny"
_LOCAL = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d{1,5})?", re.IGNORECASE)
_HEADERS = {
    "X-Frame-Options": "DENY",
    # Vue compiles its templates in the browser, hence eval; nothing may come from elsewhere.
    "Content-Security-Policy": "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; "
    "frame-ancestors 'none'; object-src 'none'; base-uri 'self'; form-action 'self'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
}
_PAGE = (
    "<!doctype html><meta name=color-scheme content='light dark'><title>Ontogeny</title>"
    "<body style='font: 1.1rem/1.5 system-ui; max-width: 34rem; margin: 20vh auto'>"
    "<h1>Ontogeny</h1><p>Sorry, {}."
)


class Guard:
    """A script sends the token with each request. A browser trades it for a cookie.

    Browsers send a cookie to every port of a host, so this one is confined to a path that cannot
    be guessed, under which the page lives: no other local server or console is ever sent it.
    """

    def __init__(self, app: ASGIApp, token: str) -> None:
        self.app, self._token = app, token
        self._room = "/" + self._derived("room")[:20]
        self._cookie = self._derived("cookie")
        self._tickets: list[str] = []

    def ticket(self) -> str:
        """Return a token that works once: other users can read a browser's command line."""
        self._tickets.append(secrets.token_urlsafe(24))
        return self._tickets[-1]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self.app(scope, receive, send)
            return

        async def stamped(message: Message) -> None:
            if message["type"] == "http.response.start":
                message.setdefault("headers", [])
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        if (scope["path"] + "/").startswith(self._room + "/"):
            scope = {**scope, "root_path": self._room}
        await (self._answer(scope) or self.app)(scope, receive, stamped)

    def _answer(self, scope: Scope) -> ASGIApp | None:
        """Return what is said in place of the application, if anything."""
        headers = Headers(scope=scope)
        host, own = headers.get("host", ""), f"http://{headers.get('host')}"
        if not _LOCAL.fullmatch(host):
            return refuse(403, "the console answers only as 127.0.0.1 or localhost")
        if headers.get("origin", own).lower() != own.lower():
            return refuse(403, "another site's page may not use the console")
        offered = parse_qs(scope["query_string"].decode("latin-1")).get("token")
        at_the_door = (scope.get("method"), scope["path"]) == ("GET", "/")
        if offered and at_the_door and self._redeem(offered[0]):
            welcome = RedirectResponse(self._room + "/", 303, {"Cache-Control": "no-store"})
            welcome.set_cookie(COOKIE, self._cookie, path=self._room + "/", httponly=True)
            return welcome
        scheme, _, bearer = headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and _same(bearer.strip(), self._token):
            return None
        cookie = cookie_parser(headers.get("cookie", "")).get(COOKIE, "")
        if scope.get("root_path") == self._room and _same(cookie, self._cookie):
            return None
        return refuse(
            401,
            "this needs the console's token: open the whole address that it printed when it "
            "started, or from a script send 'Authorization: Bearer TOKEN'",
            {"WWW-Authenticate": "Bearer"},
        )

    def _redeem(self, offered: str) -> bool:
        for ticket in self._tickets:
            if _same(offered, ticket):
                self._tickets.remove(ticket)
                return True
        return _same(offered, self._token)

    def _derived(self, use: str) -> str:
        return hmac.new(self._token.encode(), use.encode(), "sha256").hexdigest()


def refuse(status: int, why: str, headers: dict[str, str] | None = None) -> ASGIApp:
    async def refusal(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        elif "text/html" in Headers(scope=scope).get("accept", ""):
            await HTMLResponse(_PAGE.format(why), status, headers)(scope, receive, send)
        else:
            await JSONResponse({"error": why}, status, headers)(scope, receive, send)

    return refusal


def _same(offered: str, secret: str) -> bool:
    return hmac.compare_digest(offered.encode(errors="replace"), secret.encode())
