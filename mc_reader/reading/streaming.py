"""Answers a stream of requests, some of which may be faulty, in order and in bounded memory."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from queue import Empty, Queue
from threading import Thread
from typing import Any

from mc_reader.datasets.requests import Request
from mc_reader.errors import InputError

_CHARACTERS_AT_ONCE = 4_000_000
_PAUSE_SECONDS = 0.005


def answer_stream(
    answer: Callable[[list[Request]], Sequence[Any]], requests: Iterable[Request | InputError], batch_size: int
) -> Iterator[list[tuple[Request | InputError, dict[str, Any]]]]:
    """Batches of (request, result). A fault's result is `{"id", "error"}`."""
    for batch in _batches(requests, batch_size):
        results = iter(answer([request for request in batch if not isinstance(request, InputError)]))
        yield [
            (request, {"id": request.id, "error": str(request)} if isinstance(request, InputError) else next(results))
            for request in batch
        ]


def _batches(requests: Iterable[Request | InputError], size: int) -> Iterator[list[Request | InputError]]:
    """A batch also ends when the input pauses, as its writer may be waiting for the answers."""
    queue: Queue[Any] = Queue(maxsize=64)
    Thread(target=_feed, args=(requests, queue), daemon=True).start()
    batch: list[Request | InputError] = []
    characters = 0
    while True:
        try:
            item = queue.get(timeout=_PAUSE_SECONDS if batch else None)
        except Empty:
            item = None
        if isinstance(item, Request | InputError):
            batch.append(item)
            if isinstance(item, Request):
                characters += len(item.passage) + len(item.question)
            if len(batch) < size and characters < _CHARACTERS_AT_ONCE:
                continue
        if batch:
            yield batch
            batch, characters = [], 0
        if isinstance(item, _End):
            if item.failure:
                raise item.failure
            return


class _End:
    def __init__(self, failure: Exception | None = None) -> None:
        self.failure = failure


def _feed(requests: Iterable[Request | InputError], queue: Queue) -> None:
    try:
        for request in requests:
            queue.put(request)
        queue.put(_End())
    except Exception as failure:
        queue.put(_End(failure))
