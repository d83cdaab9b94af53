"""Shares the cores and the memory among jobs whose cost is not known: a small file may hold a great deal of work.

A job begins in the quickest lane that takes its body's size. If it outgrows that lane's time or memory it moves on to
the next, where it runs at a lower priority. So a short job waits only for short ones, and the memory has a bound.
"""

import asyncio
import pickle
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

from mc_reader.reading.reader import Reader
from mc_reader.serving.limits import MAX_BODY_BYTES
from mc_reader.serving.replies import RefusedError
from mc_reader.serving.spool import Spool
from mc_reader.serving.worker import Job, Worker


@dataclass(frozen=True, kw_only=True)
class Lane:
    width: int
    """How many jobs run in it at once."""
    body_bytes: int
    seconds: float
    megabytes: float
    niceness: int


LANES = (
    Lane(width=2, body_bytes=2**18, seconds=1, megabytes=50, niceness=2),
    Lane(width=1, body_bytes=2**22, seconds=10, megabytes=120, niceness=10),
    Lane(width=1, body_bytes=MAX_BODY_BYTES, seconds=600, megabytes=400, niceness=15),
)
_WATCH_SECONDS = 0.02
_KEPT_MEGABYTES = 30
"""A worker that has grown by more is replaced, which is the one sure way to get its memory back."""


class Lanes:
    def __init__(self, reader: Reader, lanes: Sequence[Lane] = LANES) -> None:
        self._reader = pickle.dumps(reader)
        self._lanes = lanes
        self._places = {lane: asyncio.Semaphore(lane.width) for lane in lanes}
        self._idle: dict[Lane, deque[Worker]] = {lane: deque() for lane in lanes}

    def start(self) -> None:
        self._replace(self._lanes[0])

    def stop(self) -> None:
        """Call it once no job is running."""
        for idle in self._idle.values():
            while idle:
                idle.pop().kill()

    async def run(self, job: Job, body: Spool) -> Spool:
        """Cancelling it kills the job's process."""
        lanes = [lane for lane in self._lanes if body.size <= lane.body_bytes]
        running: tuple[Worker, asyncio.Future[Spool]] | None = None
        try:
            for lane in lanes:
                if running and self._places[lane].locked():  # It starts again later: to wait, it would hold memory.
                    _abandon(*running)
                    running = None
                async with self._places[lane]:
                    worker, reply = running = self._enter(lane, running, job, body)
                    try:
                        outgrown = await _watch(lane, worker, reply)
                    finally:
                        if reply.done() and worker.is_alive() and worker.usage().megabytes <= _KEPT_MEGABYTES:
                            self._idle[lane].append(worker)
                            running = None
                        else:
                            self._replace(lane)
                    if not outgrown:
                        return reply.result()
            raise RefusedError(f"the request needs more than the limit of {outgrown}; send it in parts", 413)
        finally:
            if running:
                _abandon(*running)

    def _enter(
        self, lane: Lane, running: tuple[Worker, asyncio.Future[Spool]] | None, job: Job, body: Spool
    ) -> tuple[Worker, asyncio.Future[Spool]]:
        worker = self._idle[lane].pop() if self._idle[lane] else None
        if worker and (running or not worker.is_alive()):
            worker.kill()
            worker = None
        if not running:
            worker = worker or Worker(self._reader)
            running = worker, asyncio.wrap_future(worker.begin(job, body))
        running[0].set_niceness(lane.niceness)
        return running

    def _replace(self, lane: Lane) -> None:
        """Only the quickest lane's jobs would notice the time that a worker takes to start."""
        if lane is self._lanes[0]:
            worker = Worker(self._reader)
            worker.set_niceness(lane.niceness)
            self._idle[lane].appendleft(worker)


async def _watch(lane: Lane, worker: Worker, reply: asyncio.Future[Spool]) -> str:
    """Waits until the job is done, or names the limit that it has passed."""
    while True:
        await asyncio.wait([reply], timeout=_WATCH_SECONDS)
        if reply.done():
            return ""
        seconds, megabytes = worker.usage()
        if megabytes > lane.megabytes:
            return f"{lane.megabytes:g} MB of memory"
        if seconds > lane.seconds:
            return f"{lane.seconds:g} seconds of CPU time"


def _abandon(worker: Worker, reply: asyncio.Future[Spool]) -> None:
    reply.cancel()
    worker.kill()
