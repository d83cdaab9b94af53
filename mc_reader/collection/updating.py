"""Keeps a store in step with files and folders, at the cost of the files that changed."""

import os
from collections.abc import Generator, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from mc_reader.collection.records import Record, record_of, record_of_file
from mc_reader.collection.saved import saved_records
from mc_reader.collection.stamps import ONCE, let_clock_tick, stamp_of
from mc_reader.collection.store import Store
from mc_reader.collection.watching import Watch
from mc_reader.documents.document import Document
from mc_reader.documents.folders import Listing, list_files
from mc_reader.errors import InputError
from mc_reader.files import printable
from mc_reader.reading.graph import usable_cores

_BYTES_FOR_A_WORKER = 500_000
"""Less is read before a process has started."""
_ENTRIES_FOR_A_COMMIT = 5000


@dataclass(frozen=True, kw_only=True)
class Contents:
    """What an update found."""

    paths: dict[str, str] = field(default_factory=dict)
    """Of each file that could be read, by its name in the store."""
    faults: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    entries: int = 0
    read: int = 0
    removed: int = 0

    def messages(self) -> list[str]:
        return [*self.notices, *(f"error: {fault}" for fault in self.faults)]


class DocumentsAtHand:
    """They never change."""

    roots: Sequence[str] = ()

    def __init__(self, documents: Iterable[Document]) -> None:
        self._documents = documents
        self._contents: Contents | None = None

    def update(self, store: Store, look: bool) -> Contents:
        if self._contents is None:
            paths: dict[str, str] = {}
            for document in self._documents:
                if document.name in paths:
                    raise InputError(f"{document.name}: two documents have this name")
                store.change([(document.name, ONCE, record_of(document))])
                paths[document.name] = document.name
            self._documents, self._contents = (
                (),
                Contents(paths=paths, entries=sum(file.size for file in store.files().values())),
            )
        return self._contents


class FollowedFiles:
    """`Collection.open` explains the options. `retry` also reads unchanged files that could not be read before."""

    def __init__(
        self,
        roots: Sequence[str],
        *,
        confined: bool = False,
        isolated: bool = False,
        progress: bool = False,
        retry: bool = False,
    ) -> None:
        self.roots = roots
        self._confined, self._isolated, self._progress, self._retry = confined, isolated, progress, retry
        self._working_folder = None if all(map(os.path.isabs, roots)) else Path.cwd()
        self._watch = Watch()
        self._contents: Contents | None = None
        self._in_step: Store | None = None

    def update(self, store: Store, look: bool) -> Contents:
        """Without `look`, the files are looked at only if the store is not as the last update left it."""
        if self._working_folder and self._working_folder != Path.cwd():
            self.roots = [str(self._working_folder / root) for root in self.roots]
            self._working_folder = self._in_step = None
        is_same = not store.changed_by_others() and store is self._in_step
        if self._contents and is_same and (not look or self._watch.is_quiet()):
            return self._contents
        self._in_step = None  # In case this is interrupted.
        listing = list_files(self.roots, confined=self._confined)
        if self._contents:  # A single question gains nothing from watching.
            self._watch.follow(self.roots, listing)
        contents = self._apply(listing, store)
        if not (self._contents or contents.paths or listing.folders):
            raise InputError("\n".join(contents.faults))
        self._contents, self._in_step = contents, store
        return contents

    def _apply(self, listing: Listing, store: Store) -> Contents:
        # A folder's index serves whatever path leads to the folder.
        prefix = os.path.join(Path(self.roots[0]), "") if len(self.roots) == 1 else ""  # noqa: PTH118
        paths = {path.removeprefix(prefix): path for path in listing.files}
        stamps = {name: stamp_of(listing.stats.get(path)) for name, path in paths.items()}
        known = store.files()
        kept = {name for name, file in known.items() if file.stamp == stamps.get(name)}
        kept -= {name for name, file in known.items() if file.fault and self._retry}
        new, gone = [name for name in paths if name not in kept], len(known.keys() - paths.keys())
        if new or gone:
            store.change([], known.keys() - kept)
            self._add(store, {paths[name]: (name, stamps[name]) for name in new}, listing)
            known = store.files()
        faults = [f"{path}: {known[name].fault}" for name, path in paths.items() if known[name].fault]
        notices = [f"{path}: {notice}" for name, path in paths.items() for notice in known[name].notices]
        return Contents(
            paths={name: path for name, path in paths.items() if not known[name].fault},
            faults=[printable(str(fault)) for fault in (*listing.faults, *faults)],
            notices=[*listing.notices(), *map(printable, notices)],
            entries=sum(file.size for file in known.values()),
            read=len(new),
            removed=gone,
        )

    def _add(self, store: Store, wanted: dict[str, tuple[str, str]], listing: Listing) -> None:
        """`wanted` gives each path's name and stamp. A run that is killed keeps the portions that it has finished."""
        if not store.is_saved:
            for path, record in saved_records({path: stamp for path, (_, stamp) in wanted.items()}):
                store.change([(*wanted.pop(path), record)])
        portion: list[tuple[str, str, Record]] = []
        size = 0
        with closing(self._records(list(wanted), listing)) as records:
            for (name, stamp), record in zip(wanted.values(), records, strict=True):
                portion.append((name, "" if record.may_pass else stamp, record))
                if (size := size + len(record.rows) + 1) >= _ENTRIES_FOR_A_COMMIT:
                    store.change(portion)
                    portion, size = [], 0
        store.change(portion)

    def _records(self, paths: list[str], listing: Listing) -> Generator[Record, None, None]:
        from tqdm import tqdm

        from mc_reader.collection.workers import records_from_workers

        # Only this process has its pipes.
        files = {path: status for path in paths if stamp_of(status := listing.stats.get(path)) != ONCE and status}
        let_clock_tick(files.values())
        size = sum(status.st_size for status in files.values())
        count = min(usable_cores(), len(files), size // _BYTES_FOR_A_WORKER)
        elsewhere = len(files) == len(paths) and (count > 1 or self._isolated)
        records = records_from_workers(paths, max(count, 1)) if elsewhere else (record_of_file(path) for path in paths)
        shown = {"desc": "Reading", "unit": "B", "unit_scale": True, "leave": False, "delay": 0.5}
        with closing(records), tqdm(total=size, disable=None if self._progress else True, **shown) as bar:
            for path, record in zip(paths, records, strict=True):
                bar.update(files[path].st_size if path in files else 0)
                yield record
