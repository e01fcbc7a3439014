"""The routes by which the add-on gets its token: it asks, and the owner confirms on a page that has one."""

from fastapi import APIRouter, Request, Response
from pydantic import Field

from mailaudit.admin.addon import pack_addon
from mailaudit.admin.connecting import ConnectionRequest, ConnectionVerdict
from mailaudit.admin.pairing import unpair
from mailaudit.server.bridge.routing import BodyOfNoAccount, daemon_of, new_router

router = new_router()
# These two need no token.
open_router = APIRouter(prefix="/connect", include_in_schema=False)


class Collect(BodyOfNoAccount):
    secret: str


class Confirm(BodyOfNoAccount):
    code: str = Field(description="One of `connecting` in the status")
    allow: bool


class Disconnect(BodyOfNoAccount):
    client: int = Field(ge=0, lt=1 << 63)


@open_router.post("")
def post_connect(request: Request) -> ConnectionRequest:
    return request.app.state.connecting.ask()


@open_router.post("/collect")
def post_collect(request: Request, asked: Collect) -> ConnectionVerdict:
    return request.app.state.connecting.collect(asked.secret)


@router.post("/connections/confirm")
def post_confirmation(request: Request, asked: Confirm) -> None:
    """Gives a token to the client that shows this code, or refuses it."""
    request.app.state.connecting.decide(asked.code, asked.allow)


@router.post("/connections/end")
def post_disconnection(request: Request, asked: Disconnect) -> None:
    """As `pair --revoke`."""
    unpair(daemon_of(request).state, asked.client)


@router.get("/addon", response_class=Response, responses={200: {"content": {"application/x-xpinstall": {}}}})
def get_addon(request: Request) -> Response:
    """The Thunderbird add-on, which knows this bridge's port. It holds no token."""
    return Response(pack_addon(request.app.state.config.bridge.port), media_type="application/x-xpinstall")
