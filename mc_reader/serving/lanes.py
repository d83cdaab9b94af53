"""Shares the cores and the memory among jobs whose cost is not known: a small file may hold a great deal of work.

A job begins in the quickest lane that takes its body's size. If it outgrows that lane's time or memory it moves on to
the next, where it runs at a lower priority. So a short job waits only for short ones, and the memory has a bound.
"""

import asyncio
import pickle
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import NamedTuple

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
    """Of CPU time."""
    megabytes: float
    """As `Worker.megabytes` counts them. A worker that has done nothing yet takes 60."""
    niceness: int
    """Above the server's. At 10, a job still gets a tenth of a core that others keep busy."""


LANES = (
    Lane(width=2, body_bytes=2**17, seconds=2, megabytes=270, niceness=2),
    Lane(width=1, body_bytes=2**22, seconds=20, megabytes=270, niceness=6),
    Lane(width=1, body_bytes=MAX_BODY_BYTES, seconds=600, megabytes=400, niceness=10),
)
MEGABYTES_IN_ALL = 620
"""Past this, idle workers that are not lean are ended, and then the jobs of the middle lanes are put off."""
_LEAN_MEGABYTES = 180
_KEPT_MEGABYTES = 230
"""A larger worker is replaced after its job, which is the one sure way to get its memory back."""
_GRACE_SECONDS = 0.3
"""To finish a job that is no longer than this costs less than to replace its worker."""
_IDLE_SECONDS = 60
_WATCH_SECONDS = 0.02


class _Run(NamedTuple):
    worker: Worker
    reply: asyncio.Future[Spool]


class Lanes:
    def __init__(
        self, reader: Reader, warm_up: Job, lanes: Sequence[Lane] = LANES, megabytes: float = MEGABYTES_IN_ALL
    ) -> None:
        """The quickest lane's workers are started ahead of need, and do `warm_up` first."""
        self._warm_up = warm_up
        self._reader, self._threads = pickle.dumps(reader), reader.network.threads
        self._lanes, self._megabytes = lanes, megabytes
        self._places = {lane: asyncio.Semaphore(lane.width) for lane in lanes}
        self._idle: dict[Lane, deque[Worker]] = {lane: deque() for lane in lanes}
        self._running = dict.fromkeys(lanes, 0)
        self._workers: set[Worker] = set()
        self._tidying: asyncio.TimerHandle | None = None

    def start(self) -> None:
        self._fill(1)

    def stop(self) -> None:
        for worker in list(self._workers):
            self._end(worker)

    async def run(self, job: Job, body: Spool) -> Spool:
        """Cancelling it kills the job's process, unless the job is very short."""
        run: _Run | None = None
        try:
            for lane in (lane for lane in self._lanes if body.size <= lane.body_bytes):
                if run and self._places[lane].locked():  # It starts again later: to wait, it would hold memory.
                    self._abandon(run)
                    run = None
                async with self._places[lane]:
                    worker, reply = run = self._enter(lane, run, job, body)
                    with self._counted(lane):
                        try:
                            outgrown = await self._watch_unless_cancelled(lane, run)
                        finally:
                            if reply.done() and worker.is_alive() and worker.megabytes() <= _KEPT_MEGABYTES:
                                self._keep(lane, worker)
                                run = None
                    if not outgrown:
                        return reply.result()
            raise RefusedError(f"the request needs more than the limit of {outgrown}; send it in parts", 413)
        finally:
            if run:
                self._abandon(run)

    def _enter(self, lane: Lane, run: _Run | None, job: Job, body: Spool) -> _Run:
        worker = self._idle[lane].pop() if self._idle[lane] else None
        if worker and (run or not worker.is_alive()):
            self._end(worker)
            worker = None
        if not run:
            worker = worker or self._new_worker()
            run = _Run(worker, asyncio.wrap_future(worker.begin(job, body)))
        run.worker.set_niceness(lane.niceness)
        return run

    @contextmanager
    def _counted(self, lane: Lane) -> Iterator[None]:
        """Once the quickest lane is in use it has all its workers, so one job that proves long delays no other."""
        self._running[lane] += 1
        width = lane.width if lane is self._lanes[0] else 0
        try:
            self._fill(width)
            yield
        finally:
            self._running[lane] -= 1
            self._fill(width)

    async def _watch_unless_cancelled(self, lane: Lane, run: _Run) -> str:
        try:
            return await self._watch(lane, run)
        except asyncio.CancelledError:
            if lane is self._lanes[0]:  # Else impatient clients could keep its workers starting for ever.
                await self._watch(replace(lane, seconds=_GRACE_SECONDS), run)
            if run.reply.done():
                run.reply.exception()  # Unless it is looked at, asyncio logs it.
            raise

    async def _watch(self, lane: Lane, run: _Run) -> str:
        """Waits until the job is done, or names the limit that it has passed."""
        while True:
            await asyncio.wait([run.reply], timeout=_WATCH_SECONDS)
            if run.reply.done():
                return ""
            if self._is_crowded():
                self._end_spare_workers()
            must_yield = lane in self._lanes[1:-1] and self._is_crowded()
            if must_yield or run.worker.megabytes() > lane.megabytes:
                return f"{lane.megabytes * run.worker.scale:.0f} MB of memory"
            if run.worker.seconds() > lane.seconds:
                return f"{lane.seconds:g} seconds of CPU time"

    def _is_crowded(self) -> bool:
        return sum(worker.megabytes() for worker in self._workers) > self._megabytes

    def _keep(self, lane: Lane, worker: Worker) -> None:
        self._idle[lane].append(worker)
        if self._tidying:
            self._tidying.cancel()
        self._tidying = asyncio.get_running_loop().call_later(_IDLE_SECONDS, self._end_spare_workers)

    def _end_spare_workers(self) -> None:
        for lane, idle in self._idle.items():
            for worker in list(idle):
                if lane is not self._lanes[0] or worker.megabytes() > _LEAN_MEGABYTES:
                    idle.remove(worker)
                    self._end(worker)
        self._fill(1)

    def _fill(self, count: int) -> None:
        """Gives the quickest lane so many workers. Only its jobs would notice the time that one takes to start."""
        lane = self._lanes[0]
        while len(self._idle[lane]) + self._running[lane] < count:
            worker = self._new_worker()
            worker.set_niceness(lane.niceness)
            worker.begin(self._warm_up, Spool())
            self._idle[lane].appendleft(worker)

    def _new_worker(self) -> Worker:
        self._workers.add(worker := Worker(self._reader, self._threads))
        return worker

    def _abandon(self, run: _Run) -> None:
        run.reply.cancel()
        self._end(run.worker)

    def _end(self, worker: Worker) -> None:
        if worker in self._workers:
            self._workers.remove(worker)
            worker.kill()
