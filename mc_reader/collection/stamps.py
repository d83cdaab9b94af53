"""Tells whether a file has changed, without reading it."""

import os
import stat
import time
from collections.abc import Iterable

ONCE = "once"
"""The stamp of a pipe, which cannot be read again, and of a path that cannot be looked at."""
_SECOND = 10**9
_FINE_TICK, _COARSE_TICK = _SECOND // 50, 2 * _SECOND


def stamp_of(status: os.stat_result | None) -> str:
    """The time of the last status change also shows an edit by a tool that keeps the modification time."""
    if status is None or not (stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode)):
        return ONCE
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"


def stamp_of_path(path: str) -> str:
    try:
        return stamp_of(os.stat(path))  # noqa: PTH116
    except OSError:
        return ONCE


def let_clock_tick(statuses: Iterable[os.stat_result]) -> None:
    """Waits until a further edit of these files would give them another stamp. FAT's clock ticks every two seconds."""
    now, wait = time.time_ns(), 0
    for status in statuses:
        tick = _FINE_TICK if status.st_mtime_ns % _SECOND or status.st_ctime_ns % _SECOND else _COARSE_TICK
        for moment in (status.st_mtime_ns, status.st_ctime_ns):
            if abs(now - moment) < tick:
                wait = max(wait, moment + tick - now)
    time.sleep(wait / _SECOND)
