"""Who may use the server.

A page from any site can make a browser send requests to this machine. `Origin` gives such a page away. If its site's
name was pointed at this machine (DNS rebinding) the browser takes it for ours, and only `Host` gives it away.
"""

import re
import secrets
import socket
from collections.abc import Iterable
from dataclasses import dataclass
from ipaddress import ip_address

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from mc_reader.errors import InputError
from mc_reader.serving.replies import RefusedError

TOKEN_VARIABLE = "MC_READER_TOKEN"
_TOKEN = re.compile(r"[\w.~+/=-]{16,}", re.ASCII)
_AUTHORITY = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+?)\.?)(?::\d{1,5})?", re.ASCII)
_PUBLIC = re.compile(r"/|/health|/docs|/openapi\.json|/(?:page|swagger)/[\w.-]+")
"""These hold nothing of the user's and start no work."""
_HEADERS = [
    (b"cache-control", b"no-store"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"x-content-type-options", b"nosniff"),
    (b"x-frame-options", b"DENY"),
]


@dataclass(frozen=True, kw_only=True)
class Access:
    local: bool = True
    """Whether the server listens on a loopback address."""
    names: frozenset[str] = frozenset()
    """The machine's own, beside `localhost`."""
    allowed_names: frozenset[str] = frozenset()
    """Those that the user gave, such as a proxy's."""
    token: str | None = None

    @classmethod
    def of_server(
        cls, host: str, address: str, allowed_hosts: Iterable[str], token: str | None, holds_documents: bool
    ) -> "Access":
        """`host` is what the server was told to listen on, and `address` what that came to."""
        allowed = frozenset(map(_allowed_name, allowed_hosts))
        local = ip_address(address).is_loopback
        if token and not _TOKEN.fullmatch(token):
            raise InputError(f"{TOKEN_VARIABLE} must have at least 16 characters: letters, digits or any of -._~+/=")
        if not token and holds_documents and (allowed or not local):
            token = secrets.token_urlsafe(24)
        names = frozenset(name.lower() for name in ([host] if local else [host, socket.gethostname()]) if name)
        return cls(local=local, names=names, allowed_names=allowed, token=token or None)

    def check(self, path: str, headers: Headers) -> None:
        host, origin = headers.get("host", "localhost").lower(), headers.get("origin", "").lower()
        if not self._is_ours(_name_in(host)):
            raise RefusedError(f"this server is not known as {host[:100]!r}; start it with --allow-host NAME", 403)
        site = origin.partition("://")[2]
        if origin and site != host and _name_in(site) not in self.allowed_names:
            raise RefusedError(f"pages from {origin[:100]!r} may not use this server", 403)
        if _PUBLIC.fullmatch(path):
            return
        if not origin and headers.get("sec-fetch-site") in ("cross-site", "same-site"):  # A link, image or script.
            raise RefusedError("pages from other sites may not use this server", 403)
        scheme, _, given = headers.get("authorization", "").partition(" ")
        if self.token and not (
            scheme.lower() == "bearer" and secrets.compare_digest(given.strip().encode(), self.token.encode())
        ):
            raise RefusedError("this server needs its token, in the header 'Authorization: Bearer TOKEN'", 401)

    def _is_ours(self, name: str) -> bool:
        if name == "localhost" or name in self.names or name in self.allowed_names:
            return True
        try:
            address = ip_address(name)
        except ValueError:
            return False
        return address.is_loopback or not self.local  # An address, unlike a name, cannot be pointed elsewhere.


class Gate:
    """Refuses a request before its body is read."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        app = self._app
        if scope["type"] == "http":
            try:
                self._access.check(scope["path"], Headers(scope=scope))
            except RefusedError as error:
                challenge = {"WWW-Authenticate": "Bearer"} if error.status == 401 else None
                app = JSONResponse({"error": str(error)}, error.status, challenge)
        await app(scope, receive, send_with_headers)


def _name_in(authority: str) -> str:
    """Without its port, which a tunnel or a container may change. Empty if it is malformed."""
    match = _AUTHORITY.fullmatch(authority)
    return (match[1] or match[2]) if match else ""


def _allowed_name(written: str) -> str:
    if name := _name_in(written.lower().rpartition("://")[2].removesuffix("/")):
        return name
    raise InputError(f"--allow-host needs one name, such as reader.example.org, not {written!r}")
