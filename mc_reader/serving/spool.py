"""Holds a body or a reply without holding its size in memory."""

from collections.abc import Iterator
from tempfile import SpooledTemporaryFile
from threading import Lock

CHUNK_BYTES = 2**17


class Spool:
    """Past one chunk, the bytes lie in a temporary file that has no name, so not even a crash leaves it behind."""

    def __init__(self) -> None:
        self.size = 0
        self._file = SpooledTemporaryFile(CHUNK_BYTES)  # noqa: SIM115
        self._lock = Lock()

    def write(self, chunk: bytes) -> None:
        self.size += self._file.write(chunk)

    def __iter__(self) -> Iterator[bytes]:
        """Once it is written, several threads may read it, each from the start."""
        for offset in range(0, self.size, CHUNK_BYTES):
            with self._lock:
                self._file.seek(offset)
                chunk = self._file.read(CHUNK_BYTES)
            yield chunk

    def __bytes__(self) -> bytes:
        return b"".join(self)

    def __del__(self) -> None:
        self.close()

    def close(self) -> None:
        with self._lock:
            self._file.close()
