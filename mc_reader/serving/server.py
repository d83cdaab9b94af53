"""Runs the app."""

import socket
from ipaddress import ip_address

import uvicorn
from fastapi import FastAPI

from mc_reader.errors import InputError
from mc_reader.serving.connections import Connection
from mc_reader.serving.limits import MAX_CONNECTIONS, MAX_HEAD_BYTES


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise InputError(f"cannot listen on {host}, port {port}: {error}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    if ip_address(host).is_unspecified:  # Other machines have no use for a link to 0.0.0.0.
        host = socket.gethostname()
    return f"http://{f'[{host}]' if ':' in host else host}:{port}"


def server_for(app: FastAPI) -> uvicorn.Server:
    _allow_open_files(8 * MAX_CONNECTIONS)
    config = uvicorn.Config(
        app,
        http=Connection,
        h11_max_incomplete_event_size=MAX_HEAD_BYTES,
        ws="none",
        lifespan="on",
        log_level="warning",
    )
    return uvicorn.Server(config)


def _allow_open_files(count: int) -> None:
    """Each connection may also have two temporary files, and many systems begin with a limit of 256 or 1,024."""
    try:
        import resource
    except ModuleNotFoundError:  # Windows has no such limit.
        return
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < count:
        resource.setrlimit(resource.RLIMIT_NOFILE, (count if hard < 0 else min(count, hard), hard))
