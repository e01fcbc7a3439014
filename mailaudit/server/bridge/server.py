"""Putting the bridge together, and serving it from a thread."""

import asyncio
import logging
import mimetypes
import socket
import threading
from collections.abc import Callable, Sequence

import uvicorn
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, RedirectResponse
from fastapi.staticfiles import StaticFiles

from mailaudit.admin.addon import addon_directory
from mailaudit.admin.connecting import Connecting
from mailaudit.config import Config
from mailaudit.errors import MailauditError, SourceError, StillLearning, UsageError, describe_fault
from mailaudit.server.bridge import (
    accounts,
    connections,
    find,
    findings,
    home,
    moves,
    plans,
    questions,
    rules,
    settings,
    suggestions,
)
from mailaudit.server.bridge.guard import Guard
from mailaudit.server.bridge.handle import AccountHandle, Daemon

log = logging.getLogger(__name__)

_STATUS_CODES = ((UsageError, 400), (SourceError, 502), (StillLearning, 503))
_FILE_TYPES = {".js": "text/javascript", ".css": "text/css", ".html": "text/html", ".svg": "image/svg+xml"}


def bare_api() -> FastAPI:
    """The routes alone, which is enough for their description."""
    app = FastAPI(
        title="mailaudit bridge",
        version="1",
        openapi_url="/api/v1/openapi.json",
        docs_url=None,
        redoc_url=None,
        # Where OpenTelemetry is set up, it would export queries and exceptions, which may quote mail.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    for module in (accounts, home, settings, connections, suggestions, findings, moves, plans, questions, rules, find):
        app.include_router(module.router)
    return app


class Bridge:
    """It listens from when it is made until it is closed."""

    def __init__(self, handles: Sequence[AccountHandle], config: Config, daemon: Daemon) -> None:
        self.port, self._app = config.bridge.port, _build_app(daemon, config)
        self.update(handles, config)
        self.close = _serve(self._app, self.port)

    def update(self, handles: Sequence[AccountHandle], config: Config) -> None:
        self._app.state.handles = {handle.work.name: handle for handle in handles}
        self._app.state.config = config


def _build_app(daemon: Daemon, config: Config) -> FastAPI:
    app = bare_api()
    app.state.daemon, app.state.connecting, app.state.setup = daemon, Connecting(daemon.state), None
    app.include_router(connections.open_router)
    app.add_middleware(Guard, port=config.bridge.port, state=daemon.state)
    for kind in (MailauditError, RequestValidationError, Exception):
        app.add_exception_handler(kind, _explain)
    app.get("/", include_in_schema=False)(lambda: RedirectResponse("/review/review.html?home"))
    # Other programs change these in Windows' registry, and a browser runs no script that is served as plain text.
    for suffix, kind_of_file in _FILE_TYPES.items():
        mimetypes.add_type(kind_of_file, suffix)
    for part in ("review", "common", "vendor", "_locales"):
        app.mount(f"/{part}", StaticFiles(directory=addon_directory() / part))
    return app


def _explain(request: Request, error: Exception) -> JSONResponse:
    if isinstance(error, RequestValidationError):
        faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors()[:5])
        error = UsageError("; ".join(faults))
    if not isinstance(error, MailauditError):
        error = MailauditError(describe_fault(error))
        log.error("The bridge: %s", error)
    if isinstance(error, SourceError):
        # The sync settles what was broken off, or else puts the trouble in the status.
        for handle in request.app.state.handles.values():
            handle.sync_soon()
    code = next((code for kind, code in _STATUS_CODES if isinstance(error, kind)), 500)
    return JSONResponse({"detail": str(error).encode("utf-8", "replace").decode()}, code)


class _QuietServer(uvicorn.Server):
    def __init__(self, config: uvicorn.Config) -> None:
        super().__init__(config)
        self.closing = asyncio.Event()

    async def main_loop(self) -> None:
        """Its own wakes ten times a second, to look for a signal."""
        await self.closing.wait()


def _serve(app: FastAPI, port: int) -> Callable[[], object]:
    """Once it listens, returns the function that ends that."""
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError:
        raise UsageError(
            f"Port {port} is taken. Choose another with `mailaudit start --port N`, "
            "or set enabled = false under [bridge]."
        ) from None
    # Without this, each answer on a kept connection waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    # Its tracebacks might quote mail.
    server = _QuietServer(uvicorn.Config(app, log_config=None, log_level="critical", lifespan="off", ws="none"))
    # Windows' default loop stops listening for good when a client hangs up before it is accepted.
    loop = asyncio.SelectorEventLoop()

    def run() -> None:
        with asyncio.Runner(loop_factory=lambda: loop) as runner:
            runner.run(server.serve([listener]))

    threading.Thread(target=run, daemon=True).start()
    return lambda: loop.call_soon_threadsafe(server.closing.set)
