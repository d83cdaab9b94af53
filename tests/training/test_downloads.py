import hashlib
import random
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from mc_plugins.training import downloads
from mc_reader.errors import InputError

CONTENT = random.Random(0).randbytes(2**19)


class Unreliable(BaseHTTPRequestHandler):
    """Drops each connection after the next of the server's `quotas` of bytes, until none is left."""

    def do_GET(self):
        start = int(self.headers["Range"].removeprefix("bytes=").rstrip("-")) if self.server.ranges else 0
        self.send_response(416 if start == len(CONTENT) else 206 if self.server.ranges else 200)
        self.send_header("Content-Length", str(len(CONTENT) - start))
        self.end_headers()
        body = CONTENT[start:][: self.server.quotas.pop(0) if self.server.quotas else None]
        self.server.sent += len(body)
        self.wfile.write(body)


@pytest.fixture
def server(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Unreliable) as server:
        server.ranges, server.quotas, server.sent = True, [], 0
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(downloads, "SQUAD_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setattr(downloads, "SQUAD_SHA256", dict.fromkeys("ab", hashlib.sha256(CONTENT).hexdigest()))
        monkeypatch.setattr(downloads, "_PAUSE_SECONDS", 0)
        monkeypatch.setenv("ALLENNLP_CACHE_ROOT", str(tmp_path))
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        yield server
        server.shutdown()


def fetched():
    return [path.read_bytes() for path in downloads.squad()] == [CONTENT, CONTENT]


def test_no_byte_is_fetched_twice_however_often_the_connection_drops(server):
    server.quotas = [2**16] * 12
    assert fetched() and server.sent == 2 * len(CONTENT)


def test_the_next_command_goes_on_where_one_gave_up(server):
    server.quotas = [2**18, 0, 0, 0]
    with pytest.raises(InputError, match="cannot be downloaded"):
        downloads.squad()
    assert fetched() and server.sent == 2 * len(CONTENT)


def test_a_server_that_knows_no_ranges_gives_the_whole_file_again(server):
    server.ranges, server.quotas = False, [2**18]
    assert fetched()


def test_a_download_that_was_whole_but_not_yet_kept_is_used(server):
    downloads.cached("a.partial").write_bytes(CONTENT)
    assert fetched() and server.sent == len(CONTENT)


def test_a_spoilt_beginning_is_not_kept_for_the_next_try(server):
    downloads.cached("a.partial").write_bytes(b"other")
    with pytest.raises(InputError, match="checksum"):
        downloads.squad()
    assert fetched()
