"""Who is calling, and whether they may."""

import hmac
from ipaddress import ip_address
from typing import Annotated
from urllib.parse import urlsplit

from fastapi import Depends, HTTPException
from fastapi.responses import JSONResponse
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from kibitz.service.api.state import TheService
from kibitz.service.store import tokens
from kibitz.service.store.records import OPERATOR

_Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]


async def identify(service: TheService, bearer: _Bearer) -> str:
    """The caller's name. With no token set, whoever can reach loopback is the operator."""
    if service.token is None:
        return OPERATOR
    if bearer is None:
        raise _unauthorised("Authorization: this service needs the header 'Bearer TOKEN'")
    given = bearer.credentials.encode("latin-1")  # the bytes that were sent
    if hmac.compare_digest(given, service.token.encode()):
        return OPERATOR
    if owner := await service.in_store(tokens.owner_of, given):
        return owner
    raise _unauthorised("Authorization: this token is not known")


Caller = Annotated[str, Depends(identify)]


def _unauthorised(detail: str) -> HTTPException:
    return HTTPException(401, detail, headers={"WWW-Authenticate": "Bearer"})


def require_owner(caller: str, owner: str, what: str) -> None:
    if caller not in (owner, OPERATOR):
        raise HTTPException(
            403, f"{what} belongs to {owner}; only they or the operator may do this"
        )


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class LocalOnly:
    """Stands in for a token: keeps out other sites' pages, and names rebound to loopback."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and (header := _foreign_header(Headers(scope=scope))):
            detail = f"{header}: with no KIBITZ_TOKEN, only this service's own address is allowed"
            await JSONResponse({"detail": detail}, 403)(scope, receive, send)
        else:
            await self.app(scope, receive, send)


def _foreign_header(headers: Headers) -> str | None:
    port = _loopback_port(f"//{headers.get('host', '')}")
    if port is None:
        return "Host"
    if "origin" in headers and _loopback_port(headers["origin"]) != port:
        return "Origin"
    return None


def _loopback_port(url: str) -> int | None:
    try:
        parts = urlsplit(url)
        return (parts.port or 80) if is_loopback(parts.hostname or "") else None
    except ValueError:
        return None
