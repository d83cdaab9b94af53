"""Writes a file whole or not at all."""

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

STANDARD_OUTPUT = 1


@contextmanager
def replacing(path: str | Path) -> Iterator[IO[bytes]]:
    """A crash, Ctrl-C or a full disk leaves the file that was there."""
    with staged(path) as draft, draft.open("ab") as file:
        yield file


@contextmanager
def staged(path: str | Path) -> Iterator[Path]:
    """An empty file that takes the place of `path` if the block ends well, with its mode and owner.

    A link keeps pointing at the file. A device, a pipe or the standard output cannot be replaced, and is given as is.
    """
    old = status(path)
    if old and (not stat.S_ISREG(old.st_mode) or is_same_file(path, STANDARD_OUTPUT)):
        yield Path(path)
        return
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{target.name[:60]}.{os.getpid()}.partial")
    try:
        if old and not os.access(target, os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        draft.unlink(missing_ok=True)
        draft.touch(0o600 if old else 0o666, exist_ok=False)
        yield draft
        with draft.open("ab") as file:
            os.fsync(file.fileno())
        if old:
            _inherit(draft, old)
        draft.replace(target)
    except OSError as error:
        if error.filename not in (None, str(draft)):
            raise
        raise OSError(error.errno, error.strerror or str(error), str(path)) from None
    finally:
        with suppress(OSError):
            draft.unlink()


def status(file: str | Path | int) -> os.stat_result | None:
    """Of a path or an open file descriptor. None if there is no such file."""
    try:
        return os.stat(file)  # noqa: PTH116
    except (OSError, ValueError):
        return None


def is_same_file(one: str | Path | int, other: str | Path | int) -> bool:
    """Only regular files count: a terminal may well be both input and output."""
    first, second = status(one), status(other)
    return bool(first and second and stat.S_ISREG(first.st_mode) and os.path.samestat(first, second))


def _inherit(draft: Path, old: os.stat_result) -> None:
    """Only root may give a file away, and some file systems have no owners or modes."""
    if hasattr(os, "chown"):
        for owner in (-1, old.st_uid):
            with suppress(OSError):
                os.chown(draft, owner, old.st_gid)
    with suppress(OSError):
        draft.chmod(stat.S_IMODE(old.st_mode))
