"""Runs the app."""

import socket

from mc_reader.errors import InputError
from mc_reader.extras import needing
from mc_reader.reading.reader import Reader
from mc_reader.serving.app import create_app
from mc_reader.serving.schemas import MAX_OPEN_REQUESTS


def serve(reader: Reader, host: str, port: int) -> None:
    with needing("serve"):
        import uvicorn
    config = uvicorn.Config(create_app(reader), log_level="warning", limit_concurrency=MAX_OPEN_REQUESTS)
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise InputError(f"cannot listen on {host}, port {port}: {error}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
    print(f"Serving on {address} (API docs: {address}/docs)", flush=True)
    uvicorn.Server(config).run([listener])
