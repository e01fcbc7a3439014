"""Lets a request through only if it is for this host, from no other web page, with a token, and within limits."""

import logging
import os
import sys
from contextlib import suppress
from pathlib import Path

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from mailaudit.admin.pairing import is_link
from mailaudit.mail.mime import MAX_MESSAGE_BYTES
from mailaudit.store.tokens import clients

log = logging.getLogger(__name__)

MAX_JSON_BYTES = 1 << 20
# In progress at one time: requests to the API, and the bytes of their bodies.
MAX_REQUESTS, MAX_BYTES_AT_ONCE = 64, 2 * MAX_MESSAGE_BYTES
_REFUSAL_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}}
_PROTECTIONS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'; base-uri 'none'; form-action 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}


class Guard:
    def __init__(self, app: ASGIApp, port: int, state: Path) -> None:
        self._app, self._state = app, state
        self._hosts = (f"127.0.0.1:{port}", f"localhost:{port}")
        self._in_progress: list[int] = []  # the sizes of their bodies

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_protected(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_PROTECTIONS)
                log.debug("The bridge: %s %s, %d.", scope["method"], scope["path"], message["status"])
            await send(message)

        if refusal := await self._refusal(scope):
            code, detail = refusal
            await JSONResponse({"detail": detail}, code, _REFUSAL_HEADERS.get(code))(scope, receive, send_protected)
            return
        self._in_progress.append(size := _size(scope))
        try:
            await self._app(scope, receive, send_protected)
        finally:
            self._in_progress.remove(size)

    async def _refusal(self, scope: Scope) -> tuple[int, str] | None:
        headers = Headers(scope=scope)
        # A web page can point its own name at 127.0.0.1, but cannot change the Host header.
        if headers.get("host", "").lower() not in self._hosts:
            return 403, f"Address the bridge as {self._hosts[0]}."
        origin = headers.get("origin")
        if origin is not None and origin != f"http://{headers['host']}" and not origin.startswith("moz-extension://"):
            return 403, "Other web pages may not use the bridge."
        if scope["path"].startswith("/api"):
            scheme, _, token = headers.get("authorization", "").partition(" ")
            known = await run_in_threadpool(clients, self._state, token.strip()) if scheme.lower() == "bearer" else []
            if not known:
                return 401, "The token is missing, wrong or revoked. `mailaudit pair` gives a new one."
            scope.setdefault("state", {})["client"] = known[0]
        # Other users can read a link in the browser's command line.
        is_open = scope["path"].startswith("/connect") or (scope["path"].startswith("/api") and is_link(known[0]))
        if is_open and await run_in_threadpool(_is_another_user, scope):
            return 403, "This is another user's mailaudit."
        # The server reads no more than the stated length.
        if "transfer-encoding" in headers:
            return 411, "Send the body with a Content-Length."
        limit = (
            MAX_MESSAGE_BYTES if scope["path"].startswith(("/api/v1/suggest", "/api/v1/identify")) else MAX_JSON_BYTES
        )
        if _size(scope) > limit:
            return 413, f"The body is larger than {limit >> 20} MB."
        if len(self._in_progress) >= MAX_REQUESTS or sum(self._in_progress) + _size(scope) > MAX_BYTES_AT_ONCE:
            limits = f"{MAX_REQUESTS} requests, with {MAX_BYTES_AT_ONCE >> 20} MB between them"
            return 429, f"The bridge takes {limits}, at a time. Try again in a moment."
        return None


def _is_another_user(scope: Scope) -> bool:
    """Only Linux tells. Root can read the state anyway."""
    if sys.platform != "linux":
        return False
    ends = [f"{scope[end][1]:04X}" for end in ("client", "server")]
    owners = set()
    for table in ("tcp", "tcp6"):
        with suppress(OSError):
            rows = map(str.split, Path("/proc/net", table).read_text().splitlines()[1:])
            owners |= {int(row[7]) for row in rows if [row[1][-4:], row[2][-4:]] == ends}
    return bool(owners - {0, os.getuid()})


def _size(scope: Scope) -> int:
    return int(Headers(scope=scope).get("content-length", 0))
