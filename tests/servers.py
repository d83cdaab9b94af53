"""Servers that run in a thread of the tests' own process, on a free port."""

import functools
import socket
import time
from contextlib import contextmanager
from threading import Thread

import httpx

from mc_reader import Reader
from mc_reader.reading.options import Options
from mc_reader.serving.access import Access
from mc_reader.serving.app import create_app
from mc_reader.serving.folder import ServedFolder
from mc_reader.serving.server import address_of, listen, server_for

MILL = {"id": 1, "question": "Who built the mill?", "passage": "The mill was built by Ada Fenn in 1821."}
TOKEN = "correct-horse-battery"


@functools.cache
def shipped_reader():
    return Reader.load(threads=1)


@contextmanager
def serving(reader=None, *, access=None, folder=None, **defaults):
    """Gives a client of the server."""
    reader = reader or shipped_reader()
    server = server_for(
        create_app(reader, Options(**defaults), access or Access(), folder and ServedFolder(folder, reader))
    )
    with listen("127.0.0.1", 0) as listener:
        address, thread = address_of(listener), Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            with httpx.Client(base_url=address, trust_env=False, timeout=120) as client:
                yield client
        finally:
            server.should_exit = True
            thread.join()


def connect(port, sent=b""):
    connection = socket.create_connection(("127.0.0.1", port), timeout=60)
    connection.sendall(sent)
    return connection


def head(length, path="/answer"):
    return f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length}\r\n\r\n".encode()


def status_on(connection):
    return int(connection.recv(4096).split()[1])


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
