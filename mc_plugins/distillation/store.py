"""Arrays that are kept on disk under a key."""

import os
import sqlite3
import threading
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock
from numpy.typing import NDArray
from safetensors.numpy import load, save

from mc_reader.errors import InputError

_PATIENCE = 60
"""In seconds, while another run writes."""


class Entry(NamedTuple):
    seconds: float
    """How long the arrays took to make."""
    size: int
    """How many there are."""


class Store:
    """Each `put` is written whole or not at all."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        database.execute("CREATE TABLE IF NOT EXISTS arrays (key BLOB PRIMARY KEY, seconds REAL, size INT, value BLOB)")

    def entries(self) -> dict[bytes, Entry]:
        return {key: Entry(*rest) for key, *rest in self._database.execute("SELECT key, seconds, size FROM arrays")}

    def put(self, entries: Mapping[bytes, dict[str, NDArray]], seconds: float) -> None:
        """`seconds` is for all of them together."""
        # safetensors writes an array's memory as it lies, so it must lie row by row.
        rows = [
            (key, seconds / len(entries), len(arrays), save({name: each.copy() for name, each in arrays.items()}))
            for key, arrays in entries.items()
        ]
        with self._database:
            self._database.executemany("INSERT OR REPLACE INTO arrays VALUES (?, ?, ?, ?)", rows)


@contextmanager
def opened(path: Path) -> Iterator[Store]:
    """One process at a time, so that a second worker waits for the first one's results and does not repeat them."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with (
        _naming(path),
        FileLock(path.with_suffix(".lock")),
        closing(sqlite3.connect(path, timeout=_PATIENCE)) as database,
    ):
        yield Store(database)


def stored(path: Path, key: bytes) -> dict[str, NDArray]:
    with _naming(path):
        database = _connection(path, os.getpid(), threading.get_ident())
        (row,) = database.execute("SELECT value FROM arrays WHERE key = ?", (key,)).fetchall()
    return load(row[0])


@lru_cache(maxsize=8)
def _connection(path: Path, *user: int) -> sqlite3.Connection:
    """One for each process and thread, as neither may use another's."""
    return sqlite3.connect(f"{path.as_uri()}?mode=ro", timeout=_PATIENCE, uri=True)


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        advice = "It is safe to delete while no run uses it."
        raise InputError(f"{path}: the teacher's cache cannot be used: {error}. {advice}") from None
