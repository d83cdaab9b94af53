"""Arrays that are kept on disk under a key."""

import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

from filelock import FileLock
from numpy.typing import NDArray
from safetensors.numpy import load, save

from mc_reader.errors import InputError


class Store:
    """Each `put` is written whole or not at all."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        database.execute("CREATE TABLE IF NOT EXISTS arrays (key BLOB PRIMARY KEY, value BLOB)")

    def get(self, key: bytes) -> dict[str, NDArray] | None:
        row = self._database.execute("SELECT value FROM arrays WHERE key = ?", (key,)).fetchone()
        return row and load(row[0])

    def put(self, entries: Mapping[bytes, dict[str, NDArray]]) -> None:
        # safetensors writes an array's memory as it lies, so it must lie row by row.
        rows = [(key, save({name: each.copy() for name, each in arrays.items()})) for key, arrays in entries.items()]
        with self._database:
            self._database.executemany("INSERT OR REPLACE INTO arrays VALUES (?, ?)", rows)


@contextmanager
def opened(path: Path) -> Iterator[Store]:
    """One process at a time, so that a second worker waits for the first one's results and does not repeat them."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(path.with_suffix(".lock")), closing(sqlite3.connect(path)) as database:
            yield Store(database)
    except sqlite3.Error as error:
        raise InputError(f"{path}: the teacher's cache cannot be used: {error}. It is safe to delete.") from None
