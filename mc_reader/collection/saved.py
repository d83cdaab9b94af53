"""The indexes in the user's cache: one for each folder that was given to `mc-reader index`."""

import hashlib
import os
import shutil
import sqlite3
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, suppress
from functools import cache
from pathlib import Path
from typing import Self

import tantivy

from mc_reader.collection.process_lock import ProcessLock
from mc_reader.collection.records import Record
from mc_reader.collection.store import DATABASE, Store
from mc_reader.locations import cache_folder

_NAME = "folder"
_MAKERS = ("collection/*.py", "documents/*.py", "retrieval/*.py", "text/*.py", "files.py", "shipped/tokenizer.json")


def indexes_folder() -> Path:
    return cache_folder("indexes")


@cache
def version() -> str:
    """Of the code that makes an index, so that no change to it can be forgotten here."""
    digest, package = hashlib.sha256(), Path(__file__).parents[1]
    digest.update(tantivy.__version__.encode())  # type: ignore[attr-defined]
    digest.update(unicodedata.unidata_version.encode())  # It comes with Python, and decides what a word is.
    for path in sorted(path for pattern in _MAKERS for path in package.glob(pattern)):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


class SavedIndex:
    """The place for the index of `folder`, whether it has one or not."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = os.path.realpath(folder)
        self.home = indexes_folder() / hashlib.sha256(os.fsencode(self.folder)).hexdigest()[:32]
        self._store: Store | None = None
        self._opened: int | None = None
        self._lock: ProcessLock | None = None

    @classmethod
    def all(cls) -> list[Self]:
        return [cls(name) for name in sorted(os.fsdecode(p.read_bytes()) for p in indexes_folder().glob(f"*/{_NAME}"))]

    def exists(self) -> bool:
        return os.path.isdir(self.home)  # noqa: PTH112  `Path.is_dir` raises where the cache may not be looked at.

    def size(self) -> int:
        """In bytes."""
        with self.locked():
            return sum(path.stat().st_size for path in self.home.rglob("*") if path.is_file())

    def create(self) -> None:
        self.home.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with self.locked():
            self.home.mkdir(mode=0o700, exist_ok=True)
            (self.home / _NAME).touch(0o600)
            (self.home / _NAME).write_bytes(os.fsencode(self.folder))

    def remove(self) -> None:
        with self.locked():
            self.clear()
            shutil.rmtree(self.home)

    def locked(self) -> AbstractContextManager[None]:
        self._lock = self._lock or ProcessLock(self.home.with_suffix(".lock"))
        return self._lock.held()

    def store(self) -> Store | None:
        """None if the index has been removed. One of another version is emptied. Call it under the lock."""
        database = self.home / version() / DATABASE
        if self._store is None or not database.exists() or database.stat().st_ino != self._opened:
            self._close()
            if not self.exists():
                return None
            if not database.exists():
                self.clear()
                database.parent.mkdir(mode=0o700)
                database.touch(0o600)
            self._store, self._opened = Store(database.parent), database.stat().st_ino
        return self._store

    def clear(self) -> None:
        self._close()
        for place in self.home.iterdir():
            if place.is_dir():
                (place / DATABASE).unlink(missing_ok=True)  # First, so that what a kill leaves is not taken for whole.
                shutil.rmtree(place)

    def _close(self) -> None:
        if self._store:
            self._store.close()
        self._store = None


def saved_records(stamps: Mapping[str, str]) -> Iterator[tuple[str, Record]]:
    """Those that some saved index holds for these paths and stamps. Call it under no index's lock."""
    indexes = SavedIndex.all()
    paths = {os.path.realpath(path): path for path in stamps} if indexes else {}
    for saved in indexes:
        prefix = os.path.join(saved.folder, "")  # noqa: PTH118
        if inside := [real for real in paths if real.startswith(prefix)]:
            with suppress(sqlite3.DatabaseError), saved.locked():
                store = saved.store()
                for real in inside:
                    if store and (record := store.record(real.removeprefix(prefix), stamps[paths[real]])):
                        yield paths.pop(real), record
