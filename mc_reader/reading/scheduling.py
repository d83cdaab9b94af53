"""Runs a network over many (window, question) pairs, encoding each window once."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from threading import Lock

from mc_reader.reading.network import Network
from mc_reader.reading.window_spans import Reading, rank
from mc_reader.text.tokens import Tokens
from mc_reader.text.windows import Window

type Task = tuple[Reading, Tokens]
type Batch = list[tuple[Window, list[Task]]]
_MAX_PADDING = 1.25


def read_all(network: Network, tasks: Sequence[Task]) -> None:
    """Fills the rankings of `tasks`."""
    batches = list(_batches(tasks, network.batch_tokens))
    alone = len(batches) == 1 or network.threads == 1
    side_by_side(partial(_read, network, alone, Lock()), batches, network.threads)


def side_by_side[T, R](work: Callable[[T], R], batches: Sequence[T], threads: int) -> list[R]:
    if min(len(batches), threads) <= 1:
        return list(map(work, batches))
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, batches))


def _batches(tasks: Sequence[Task], batch_tokens: int) -> Iterator[Batch]:
    """Windows of about one length, each with all its questions."""
    by_window: defaultdict[Window, list[Task]] = defaultdict(list)
    for task in tasks:
        by_window[task[0].window].append(task)
    batch: Batch = []
    rows = 0
    for window, asked in sorted(by_window.items(), key=lambda item: -len(item[0].tokens)):
        length = len(batch[0][0].tokens) if batch else 0
        if (rows + len(asked)) * length > batch_tokens or length > _MAX_PADDING * len(window.tokens) + 8:
            yield batch
            batch, rows = [], 0
        batch.append((window, asked))
        rows += len(asked)
    if batch:
        yield batch


def _read(network: Network, alone: bool, ranking_lock: Lock, batch: Batch) -> None:
    encoded = network.encode([window.tokens for window, _ in batch], alone)
    pairs = [(row, *task) for row, (_, asked) in enumerate(batch) for task in asked]
    pairs.sort(key=lambda pair: -len(pair[2]))
    while pairs:
        step = max(network.batch_tokens // max(len(batch[0][0].tokens), len(pairs[0][2])), 1)
        (rows, readings, questions), pairs = zip(*pairs[:step], strict=True), pairs[step:]
        start, end = network.score(encoded, rows, questions, alone)
        with ranking_lock:
            rank(readings, start, end)
