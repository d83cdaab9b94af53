"""An index that is brought up to date before each use, whether it is saved or in memory."""

import os
import sqlite3
from collections.abc import Callable
from contextlib import nullcontext
from threading import RLock

from mc_reader.collection.saved import SavedIndex
from mc_reader.collection.store import Store
from mc_reader.collection.updating import Contents, DocumentsAtHand, FollowedFiles
from mc_reader.errors import InputError


class Index:
    """One thread and one process use it at a time."""

    def __init__(self, source: FollowedFiles | DocumentsAtHand, warn: Callable[[str], object]) -> None:
        """A single folder's saved index is used if there is one. `warn` is told of each fault and notice once."""
        self.contents = Contents()
        self._source, self._warn = source, warn
        self._lock = RLock()
        self._memory: Store | None = None
        saved = SavedIndex(source.roots[0]) if len(source.roots) == 1 else None
        self._saved = saved if saved and os.path.isdir(saved.folder) and saved.exists() else None  # noqa: PTH112
        self.use(lambda store: None)

    def use[T](self, job: Callable[[Store], T], *, update: bool = True) -> T:
        """Without `update`, the files are taken to be as they were at the last use."""

        def attempt() -> T:
            store = self._store()
            self._take(self._source.update(store, update))
            return job(store)

        with self._lock, self._saved.locked() if self._saved else nullcontext():
            try:
                return attempt()
            except sqlite3.OperationalError as error:
                raise InputError(
                    f"the index in {self._saved.home if self._saved else 'memory'} failed: {error}"
                ) from None
            except sqlite3.DatabaseError:  # It is damaged.
                if not self._saved:
                    raise
                self._saved.clear()
                return attempt()

    def _take(self, contents: Contents) -> None:
        before, self.contents = self.contents, contents
        if contents is not before:
            told = set(before.messages())
            for message in contents.messages():
                if message not in told:
                    self._warn(message)

    def _store(self) -> Store:
        if self._saved and (store := self._saved.store()):
            return store
        self._saved, self._memory = None, self._memory or Store()
        return self._memory
