"""Files and folders to the files in them that are read, with a word on everything else."""

import os
import stat
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from mc_reader.documents.kinds import BY_SUFFIX, UnreadKindError, kind_of, suffix_of, unread
from mc_reader.errors import InputError
from mc_reader.files import naming, not_empty, printable, read_start

_NAMES_SHOWN = 5


@dataclass
class Listing:
    files: list[str] = field(default_factory=list)
    stats: dict[str, os.stat_result] = field(default_factory=dict)
    """Of each file that exists."""
    folders: list[str] = field(default_factory=list)
    """Those that were searched."""
    left_out: dict[str, str] = field(default_factory=dict)
    """By path, what each file or folder is that is not meant to be read, such as "a picture"."""
    faults: list[InputError] = field(default_factory=list)
    """For each that might hold an answer, but cannot be opened."""

    def notices(self) -> list[str]:
        """A line for each sort of file that was left out, fit for a terminal."""
        by_sort: dict[str, list[str]] = {}
        for path, what in self.left_out.items():
            by_sort.setdefault(what, []).append(path)
        lines = []
        for what, paths in by_sort.items():
            more = f" and {len(paths) - _NAMES_SHOWN:,} more" if len(paths) > _NAMES_SHOWN else ""
            lines.append(printable(f"left out ({what}): {', '.join(paths[:_NAMES_SHOWN])}{more}"))
        return lines


def list_files(paths: Iterable[str | os.PathLike[str]], *, confined: bool = False) -> Listing:
    """Searches folders to any depth, in the order of their names. Links are followed, and no file is listed twice.

    A path that is given is listed whatever it is, so that reading it says what is wrong with it. With `confined`,
    a link that leads out of its given folder is left out.
    """
    search = _Search(confined)
    for given in [not_empty(path) for path in paths]:
        try:
            status = Path(given).stat()
        except (OSError, ValueError):
            status = None
        if status and stat.S_ISDIR(status.st_mode):
            search.folder(given, status)
        elif status is None or search.is_new(given, status):
            search.add(given, status)
    return search.listing


class _Search:
    def __init__(self, confined: bool) -> None:
        self.listing = Listing()
        self._confined = confined
        self._seen: set[object] = set()

    def is_new(self, path: str, status: os.stat_result) -> bool:
        # Some file systems, and `os.scandir` on Windows, give no file numbers.
        identity = (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(path)
        new = identity not in self._seen
        self._seen.add(identity)
        return new

    def add(self, path: str, status: os.stat_result | None) -> None:
        self.listing.files.append(path)
        self.listing.left_out.pop(path, None)
        if status:
            self.listing.stats[path] = status

    def folder(self, given: str, status: os.stat_result) -> None:
        root = Path(given).resolve()
        waiting: list[os.DirEntry[str]] = []
        links: deque[os.DirEntry[str]] = deque()  # They come last, so that a file goes by its own name if it can.
        self._enter(str(Path(given)), status, waiting, links)
        while waiting or links:
            entry = waiting.pop() if waiting else links.popleft()
            path = entry.path.removeprefix(f".{os.sep}")
            try:
                with naming(path):
                    # Office keeps a "~$" file beside each document that is open.
                    if entry.name.startswith((".", "~$")):
                        self.listing.left_out[path] = "hidden"
                    elif (
                        self._confined and entry.is_symlink() and not Path(os.path.realpath(path)).is_relative_to(root)
                    ):
                        self.listing.left_out[path] = "a link that leads out of the folder"
                    elif stat.S_ISDIR((status := entry.stat()).st_mode):
                        self._enter(path, status, waiting, links)
                    elif what := _unread_sort(path, status):
                        self.listing.left_out[path] = what
                    elif self.is_new(path, status):
                        self.add(path, status)
            except InputError as error:
                self.listing.faults.append(error)

    def _enter(
        self, path: str, status: os.stat_result, waiting: list[os.DirEntry[str]], links: deque[os.DirEntry[str]]
    ) -> None:
        if not self.is_new(path, status):
            return
        try:
            with naming(path), os.scandir(path) as found:
                entries = sorted(found, key=lambda entry: entry.name)
                links += [entry for entry in entries if entry.is_symlink()]
                waiting += [entry for entry in reversed(entries) if not entry.is_symlink()]
        except InputError as error:
            self.listing.faults.append(error)
        self.listing.folders.append(path)


def _unread_sort(path: str, status: os.stat_result) -> str:
    if not stat.S_ISREG(status.st_mode):
        return "not a regular file"
    if suffix := suffix_of(path):
        return "" if suffix in BY_SUFFIX else unread(suffix).what
    start = read_start(path)
    try:
        kind_of(path, start)
    except UnreadKindError as error:
        return error.what
    except InputError:  # The start alone does not tell what a zip archive holds.
        return "a zip archive"
    return ""
