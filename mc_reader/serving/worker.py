"""A process that does one job at a time for the server, which can measure it, slow it down and kill it.

The two talk in pickles. The server sends the reader, and then for each job the job, its body's size, and the body's
raw bytes. The worker replies with chunks of bytes, and then with None or the job's `RefusedError`.
"""

import os
import pickle
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import IO, Any

import psutil

from mc_reader.processes import pipes_to_parent, start_module
from mc_reader.reading.reader import Reader
from mc_reader.serving.replies import RefusedError, as_refusal
from mc_reader.serving.spool import CHUNK_BYTES, Spool

type Job = Callable[[Reader, Callable[[], bytes]], Iterable[bytes]]
"""From the reader and a function that reads the body, to the reply. A job that drops the body frees its memory."""
_SHIPPED_BYTES = 110e6
"""A little more than a new worker takes with the shipped reader."""


class Worker:
    """The server's end. No method blocks: the pipes are worked by a thread."""

    def __init__(self, pickled_reader: bytes, threads: int) -> None:
        self.scale = 0.0
        """How many times the memory of the shipped reader on two threads this one needs for the same work."""
        self._process = start_module(__name__)
        assert self._process.stdin and self._process.stdout
        self._requests, self._replies = self._process.stdin, self._process.stdout
        self._meter = psutil.Process(self._process.pid)
        self._seconds_before: float | None = None
        self._thread = ThreadPoolExecutor(1)
        self._thread.submit(self._load, pickled_reader, threads)

    def begin(self, job: Job, body: Spool) -> Future[Spool]:
        """After any job that it has already."""
        return self._thread.submit(self._exchange, job, body)

    def seconds(self) -> float:
        """Of CPU time, since the job began."""
        before = self._seconds_before
        with suppress(psutil.Error):
            return 0 if before is None else self._cpu_seconds() - before
        return 0

    def megabytes(self) -> float:
        """Less the libraries that all workers share, and divided by `scale`. 0 until the reader is loaded."""
        with suppress(psutil.Error):
            memory = self._meter.memory_info()
            return (memory.rss - getattr(memory, "shared", 0)) / 1e6 / self.scale if self.scale else 0
        return 0

    def is_alive(self) -> bool:
        return self._process.poll() is None

    def set_niceness(self, niceness: int) -> None:
        """Of the whole group, since on Linux each thread has its own."""
        if hasattr(os, "setpriority"):
            with suppress(OSError):  # It has ended.
                os.setpriority(os.PRIO_PGRP, self._process.pid, os.nice(0) + niceness)

    def kill(self) -> None:
        self._process.kill()
        self._thread.submit(self._process.communicate)  # Closes the pipes, and collects the process.
        self._thread.shutdown(wait=False)

    def _cpu_seconds(self) -> float:
        return sum(self._meter.cpu_times()[:2])

    def _load(self, pickled_reader: bytes, threads: int) -> None:
        self._requests.write(pickled_reader)
        self._requests.flush()
        pickle.load(self._replies)
        self.scale = max(self._meter.memory_info().rss / _SHIPPED_BYTES, 1) * max((threads + 2) / 4, 1)

    def _exchange(self, job: Job, body: Spool) -> Spool:
        reply = Spool()
        try:
            self._seconds_before = self._cpu_seconds()
            pickle.dump((job, body.size), self._requests)
            self._requests.writelines(body)
            self._requests.flush()
            while isinstance(message := pickle.load(self._replies), bytes):
                reply.write(message)
        except (OSError, EOFError, pickle.UnpicklingError, psutil.Error) as error:
            self._process.kill()
            self._process.wait()
            raise RefusedError("the process that worked on this request ended unexpectedly", 500) from error
        self._seconds_before = None
        if message:
            raise message
        return reply


def _serve(requests: IO[bytes], replies: IO[bytes]) -> None:
    def send(message: object) -> None:
        pickle.dump(message, replies)
        replies.flush()

    reader = pickle.load(requests)
    reader.answer("What is loaded by now?", "By now, all that answering needs is loaded.")
    send(None)
    while True:
        job, size = pickle.load(requests)
        for message in _messages(job, reader, [requests.read(size)].pop):
            send(message)


def _messages(job: Job, reader: Reader, body: Callable[[], bytes]) -> Iterator[Any]:
    try:
        for piece in job(reader, body):
            for offset in range(0, len(piece), CHUNK_BYTES):
                yield piece[offset : offset + CHUNK_BYTES]
    except Exception as error:
        yield as_refusal(error)
    else:
        yield None


if __name__ == "__main__":
    with pipes_to_parent() as pipes:
        _serve(*pipes)
