"""A lock between processes. It is SQLite's, as importing filelock would add a tenth to a question's cold start."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_SECONDS_BETWEEN_SIGNALS = 0.2


class ProcessLock:
    """The system releases it when its process is killed. The file stays empty."""

    def __init__(self, path: Path) -> None:
        # Closing an existing file, as a plain `touch` may, would release every lock that this process has on it.
        with suppress(FileExistsError):
            path.touch(0o600, exist_ok=False)
        self._database = sqlite3.connect(path, timeout=_SECONDS_BETWEEN_SIGNALS, check_same_thread=False)

    @contextmanager
    def held(self) -> Iterator[None]:
        while not self._database.in_transaction:
            try:
                self._database.execute("PRAGMA journal_mode = MEMORY")
                self._database.execute("BEGIN IMMEDIATE")
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                    raise OSError(f"the index cannot be locked: {error}") from None
        try:
            yield
        finally:
            self._database.rollback()
