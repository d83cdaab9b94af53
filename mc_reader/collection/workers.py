"""Reads files in other processes, so that a file which crashes its library costs only that file."""

import pickle
import subprocess
from collections import deque
from collections.abc import Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from threading import local

from mc_reader.collection.records import Record, record_of_file
from mc_reader.processes import pipes_to_parent, start_module

_WAITING_FOR_EACH = 4


def records_from_workers(paths: Sequence[str], count: int) -> Generator[Record, None, None]:
    """In the order of `paths`."""
    started: list[subprocess.Popen] = []
    own = local()

    def read(path: str) -> Record:
        if getattr(own, "process", None) is None:
            own.process = start_module(__name__)
            started.append(own.process)
        try:
            pickle.dump(path, own.process.stdin)
            own.process.stdin.flush()
            return pickle.load(own.process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            status, own.process = own.process.wait(), None
            return Record(fault=f"reading it ended its process with status {status}")

    pool = ThreadPoolExecutor(count)
    waiting: deque[Future[Record]] = deque()
    try:
        for path in paths:
            waiting.append(pool.submit(read, path))
            if len(waiting) > _WAITING_FOR_EACH * count:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        for process in started:
            process.kill()
        pool.shutdown()
        for process in started:
            with suppress(BrokenPipeError), process:
                process.kill()


def _serve() -> None:
    with pipes_to_parent() as (incoming, outgoing):
        while True:
            pickle.dump(record_of_file(pickle.load(incoming)), outgoing)
            outgoing.flush()


if __name__ == "__main__":
    _serve()
