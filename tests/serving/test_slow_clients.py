import json
import re
import subprocess
import time
from contextlib import ExitStack

import httpx
import psutil
import pytest

from mc_reader.serving import limits
from tests.runs import BIN
from tests.servers import MILL, connect, head, serving, status_on, wait_until


@pytest.fixture(scope="module")
def client():
    with serving() as client:
        client.headers["Connection"] = "close"
        yield client


@pytest.mark.parametrize("sent", [b"", b"POST /answer HT", head(100) + b"{"], ids=["nothing", "head", "body"])
def test_a_client_that_stalls_is_sent_away(sent, client, monkeypatch):
    monkeypatch.setattr(limits, "MAX_SILENT_SECONDS", 0.1)
    with connect(client.base_url.port, sent) as connection:
        assert status_on(connection) == 408


def test_a_client_that_sends_a_byte_now_and_then_is_sent_away(client, monkeypatch):
    monkeypatch.setattr(limits, "MAX_SILENT_SECONDS", 0.2)
    with connect(client.base_url.port, head(1000)) as connection, pytest.raises(ConnectionError):
        for _ in range(999):
            connection.sendall(b" ")
            time.sleep(0.02)


def test_stalled_uploads_make_way_for_other_clients(client):
    with ExitStack() as stack:
        port = client.base_url.port
        stalled = [stack.enter_context(connect(port, head(100))) for _ in range(limits.MAX_CONNECTIONS + 8)]
        assert client.post("/answer", json=MILL).json()["answer"] == "Ada Fenn"
        assert len(stalled) > limits.MAX_CONNECTIONS >= sum(map(is_open, stalled))


def is_open(connection):
    connection.setblocking(False)
    try:
        connection.recv(1)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


def test_endless_headers_are_refused(client):
    with connect(client.base_url.port, b"GET / HTTP/1.1\r\nA: " + b"a" * limits.MAX_HEAD_BYTES) as connection:
        assert status_on(connection) == 400


def test_large_bodies_are_refused_while_too_many_wait_and_short_ones_are_not(client, monkeypatch):
    monkeypatch.setattr(limits, "MAX_WAITING_BYTES", 500_000)
    large = json.dumps(MILL).encode() + b" " * 200_000
    with connect(client.base_url.port, head(10**6) + b" " * 500_000):
        wait_until(lambda: status_of(client, large) != 200)
        assert client.post("/answer", json=MILL).status_code == 200
    wait_until(lambda: status_of(client, large) == 200)


def status_of(client, body):
    try:
        return client.post("/answer", content=body).status_code
    except httpx.TransportError:  # The refusal closed the connection before all was sent.
        return None


def test_the_command_stops_work_for_clients_that_left_says_nothing_of_them_and_ends_cleanly():
    long_list = json.dumps([MILL | {"passage": f"{n} {MILL['passage'] * 100}"} for n in range(2000)]).encode()
    command = [BIN / "mc-reader", "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as server:
        try:
            port = int(re.match(r"Serving on http://127\.0\.0\.1:(\d+)", server.stdout.readline())[1])
            connect(port, head(100) + b"{").close()
            children = psutil.Process(server.pid).children
            with connect(port, head(len(long_list)) + long_list):
                wait_until(lambda: len(children()) == 2)
                workers = children()
            wait_until(lambda: len(children()) == 1)
            with connect(port, head(100) + b"{") as stalled:
                assert httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False).status_code == 200
                server.terminate()
                assert status_on(stalled) == 503
            assert server.communicate(timeout=60) == ("", "")
            assert not psutil.wait_procs(workers, timeout=60)[1]
        finally:
            server.kill()
