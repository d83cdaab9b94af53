"""Spares a large folder the look at every file before every question, where Linux can vouch that nothing changed."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mc_reader.collection.stamps import stamp_of_path
from mc_reader.documents.folders import Listing

_FEWEST_FILES = 50
"""Fewer are looked at in under a millisecond, and a user may have only 128 watchers."""
_LOCAL_FILE_SYSTEMS = {"btrfs", "ext2", "ext3", "ext4", "f2fs", "overlay", "squashfs", "tmpfs", "xfs", "zfs"}
"""Those on which every change passes through this kernel."""


class Watch:
    """The kernel queues an event before the call that causes it returns, so none can come late."""

    def __init__(self) -> None:
        self._events: Any = None
        self._process = os.getpid()
        self._watched: set[int] = set()
        self._polled: dict[str, str] = {}
        self._covers = False

    def is_quiet(self) -> bool:
        """Whether all is as in the last listing. If not, the next listing must be given to `follow`."""
        if self._events is None or self._process != os.getpid():  # A forked process would take its parent's events.
            return False
        if self._events.read(timeout=0) or any(stamp_of_path(path) != stamp for path, stamp in self._polled.items()):
            self._covers = False
        return self._covers

    def follow(self, roots: Sequence[str], listing: Listing) -> None:
        before = self._watched, self._polled
        self._covers = False
        if sys.platform != "linux" or len(listing.files) < _FEWEST_FILES or self._process != os.getpid():
            return
        try:
            if not {os.stat(folder).st_dev for folder in listing.folders} <= _local_devices():  # noqa: PTH116
                return
            self._watched = self._watch(listing.folders)
        except OSError:  # Past the system's limit of watches, or a folder has just gone.
            self.close()
            return
        # What has a second way to it can change with no event in these folders.
        linked = (path for path, status in listing.stats.items() if status.st_nlink > 1)
        links = filter(os.path.islink, (*listing.files, *listing.folders))
        self._polled = {path: stamp_of_path(path) for path in (*roots, *linked, *links)}
        # A watch that is younger than the listing may have missed a change.
        self._covers = not listing.faults and self._watched <= before[0] and self._polled == before[1]

    def close(self) -> None:
        if self._events is not None:
            self._events.close()
        self._events, self._watched = None, set()

    __del__ = close

    def _watch(self, folders: Sequence[str]) -> set[int]:
        from inotify_simple import INotify, flags

        self._events = self._events or INotify()
        changes = flags.MODIFY | flags.ATTRIB | flags.CLOSE_WRITE | flags.CREATE | flags.DELETE
        changes |= flags.MOVED_FROM | flags.MOVED_TO | flags.MOVE_SELF | flags.DELETE_SELF
        return {self._events.add_watch(folder, changes) for folder in folders}


def _local_devices() -> set[int]:
    """See proc_pid_mountinfo(5)."""
    mounts = [line.split() for line in os.fsdecode(Path("/proc/self/mountinfo").read_bytes()).split("\n") if line]
    local = (mount[2].split(":") for mount in mounts if mount[mount.index("-") + 1] in _LOCAL_FILE_SYSTEMS)
    return {os.makedev(int(major), int(minor)) for major, minor in local}
