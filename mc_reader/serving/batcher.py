"""Answers many clients' requests together."""

import asyncio
from collections import deque
from typing import Any, NamedTuple

from mc_reader.reading.reader import Reader
from mc_reader.reading.results import Result

_LARGE_CHARACTERS = 50_000
_RUNS_AT_ONCE = 2
"""While one run is in Python, the other's network has the cores."""


class _Job(NamedTuple):
    requests: list[dict[str, Any]]
    top_k: int
    future: asyncio.Future


class Batcher:
    """Nothing waits for a batch to fill: a run takes whatever came in while the one before was busy."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._waiting: deque[_Job] = deque()
        self._runs: set[asyncio.Task] = set()
        self._large = asyncio.Lock()

    async def answer(self, requests: list[dict[str, Any]], top_k: int, characters: int) -> list[Result]:
        if characters > _LARGE_CHARACTERS:  # On its own, so that small requests do not wait for it.
            async with self._large:
                return await asyncio.to_thread(self._reader.answer_batch, requests, top_k)
        job = _Job(requests, top_k, asyncio.get_running_loop().create_future())
        self._waiting.append(job)
        self._runs = {run for run in self._runs if not run.done()}
        if len(self._runs) < _RUNS_AT_ONCE:
            self._runs.add(asyncio.create_task(self._run()))
        return await job.future

    async def _run(self) -> None:
        while self._waiting:
            top_k = self._waiting[0].top_k
            jobs = [job for job in self._waiting if job.top_k == top_k]
            self._waiting = deque(job for job in self._waiting if job.top_k != top_k)
            requests = [request for job in jobs for request in job.requests]
            try:
                results = iter(await asyncio.to_thread(self._reader.answer_batch, requests, top_k))
            except Exception as error:
                for job in jobs:
                    if not job.future.done():
                        job.future.set_exception(error)
                continue
            for job in jobs:
                own = [next(results) for _ in job.requests]
                if not job.future.done():
                    job.future.set_result(own)
