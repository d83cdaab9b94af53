"""Keeps two processes out of one folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from mc_reader.errors import InputError

LOCK = ".lock"


@contextmanager
def locked(folder: Path) -> Iterator[BaseFileLock]:
    """The system frees the lock when its process ends, however it ends."""
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / LOCK, timeout=0)
    try:
        held = lock.acquire()
    except Timeout:
        raise InputError(f"{folder}: another process is training there. Stop it, or give -s another folder.") from None
    with held:
        yield lock


def names_in(folder: Path) -> set[str]:
    return {path.name for path in folder.iterdir()} - {LOCK} if folder.exists() else set()
