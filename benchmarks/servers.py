"""Starts `mc-reader serve`, and speaks HTTP to it. A library's client would take more CPU than the server."""

import asyncio
import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

from benchmarks.processes import BIN

type Connection = tuple[asyncio.StreamReader, asyncio.StreamWriter]


@contextmanager
def served(*arguments: object) -> Iterator[tuple[int, int]]:
    """The server's port and process id."""
    command = [BIN / "mc-reader", "serve", "--port", "0", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield int(re.findall(r":(\d+)", server.stdout.readline())[0]), server.pid
        finally:
            server.terminate()


async def connect(port: int) -> Connection:
    return await asyncio.open_connection("127.0.0.1", port)


def head(route: str, size: int) -> bytes:
    """`route` is a method and an address."""
    return f"{route} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {size}\r\n\r\n".encode()


async def exchange(connection: Connection, route: str, body: bytes) -> tuple[int, bytes]:
    """The reply's status and body."""
    incoming, outgoing = connection
    outgoing.write(head(route, len(body)) + body[: 2**20])
    for offset in range(2**20, len(body), 2**20):
        await outgoing.drain()
        outgoing.write(body[offset : offset + 2**20])
    lines = await incoming.readuntil(b"\r\n\r\n")
    return int(lines.split()[1]), await incoming.readexactly(int(re.findall(rb"content-length: (\d+)", lines)[0]))
