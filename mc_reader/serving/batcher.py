"""Answers many clients' short requests together."""

import asyncio
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

from mc_reader.errors import InputError
from mc_reader.serving.questions import AnswerMany, Asked, answer_each

_RUNS_AT_ONCE = 2
"""While one run is in Python, the other's network has the cores."""


class _Waiting(NamedTuple):
    entries: Sequence[Asked | InputError]
    outcomes: asyncio.Future[list[Any]]


class Batcher:
    """Nothing waits for a batch to fill: a run takes whatever came in while the one before was busy."""

    def __init__(self, answer: AnswerMany) -> None:
        self._answer = answer
        self._waiting: list[_Waiting] = []
        self._runs: set[asyncio.Task] = set()
        self._threads = ThreadPoolExecutor(_RUNS_AT_ONCE)

    async def answer(self, entries: Sequence[Asked | InputError]) -> list[Any]:
        """A result or an `InputError` for each. If it is cancelled before its turn, they are never read."""
        waiting = _Waiting(entries, asyncio.get_running_loop().create_future())
        self._waiting.append(waiting)
        self._runs = {run for run in self._runs if not run.done()}
        if len(self._runs) < _RUNS_AT_ONCE:
            self._runs.add(asyncio.create_task(self._run()))
        return await waiting.outcomes

    async def _run(self) -> None:
        loop = asyncio.get_running_loop()
        while batch := [waiting for waiting in self._waiting if not waiting.outcomes.cancelled()]:
            self._waiting = []
            entries = [entry for waiting in batch for entry in waiting.entries]
            outcomes = iter(await loop.run_in_executor(self._threads, answer_each, self._answer, entries))
            for waiting in batch:
                own = [next(outcomes) for _ in waiting.entries]
                if not waiting.outcomes.cancelled():
                    waiting.outcomes.set_result(own)
