"""Files and folders to the files in them that are read, with a word on everything else."""

import os
import stat
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from mc_reader.documents.kinds import BY_SUFFIX, UnreadKindError, is_binary, kind_of, suffix_of, unread
from mc_reader.errors import InputError
from mc_reader.files import naming, printable, read_start

_NAMES_SHOWN = 5


@dataclass
class Listing:
    files: list[str] = field(default_factory=list)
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
    listing = Listing()
    seen: set[str] = set()
    for given in map(os.fspath, paths):
        if os.path.isdir(given):  # noqa: PTH112  `Path.is_dir` raises for a path that may not be looked at.
            _search(given, listing, seen, confined)
        elif _is_new(given, seen):
            listing.files.append(given)
            listing.left_out.pop(given, None)
    return listing


def _search(folder: str, listing: Listing, seen: set[str], confined: bool) -> None:
    root = Path(folder).resolve()
    waiting: list[Path] = [Path(folder)]
    links: list[Path] = []
    # Links come last, so that a file which the folder itself holds goes by its own name.
    while waiting or links:
        path = waiting.pop() if waiting else links.pop()
        try:
            with naming(path):
                for child in _visit(path, listing, seen):
                    if not os.path.islink(child):  # noqa: PTH114
                        waiting.append(child)
                    elif confined and not Path(os.path.realpath(child)).is_relative_to(root):
                        listing.left_out[str(child)] = "a link that leads out of the folder"
                    else:
                        links.append(child)
        except InputError as error:
            listing.faults.append(error)


def _visit(path: Path, listing: Listing, seen: set[str]) -> Iterator[Path]:
    name = str(path)
    mode = path.stat().st_mode
    if stat.S_ISDIR(mode):
        for child in sorted(path.iterdir(), reverse=True) if _is_new(name, seen) else ():
            # Office keeps a "~$" file beside each document that is open.
            if child.name.startswith((".", "~$")):
                listing.left_out[str(child)] = "hidden"
            else:
                yield child
    elif what := (_unread_sort(name) if stat.S_ISREG(mode) else "not a regular file"):
        listing.left_out[name] = what
    elif _is_new(name, seen):
        listing.files.append(name)


def _unread_sort(name: str) -> str:
    if suffix := suffix_of(name):
        return "" if suffix in BY_SUFFIX else unread(suffix).what
    start = read_start(name)
    if is_binary(start) and not start.startswith(b"%PDF-"):
        return unread("").what
    try:
        kind_of(name, start)
    except UnreadKindError as error:
        return error.what
    return ""


def _is_new(path: str, seen: set[str]) -> bool:
    real = os.path.realpath(path)
    new = real not in seen
    seen.add(real)
    return new
