"""Spans from start and end scores. A span scores `start[first] + end[last]`, and `first <= last`."""

import heapq
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray


def best_spans(start: NDArray, end: NDArray) -> tuple[NDArray, NDArray, NDArray]:
    """(rows, length) twice -> each row's best score, first token and last token, in linear time."""
    totals = np.maximum.accumulate(start, axis=1) + end
    last = totals.argmax(axis=1)
    first = np.where(np.arange(start.shape[1]) <= last[:, None], start, -np.inf).argmax(axis=1)
    return totals.max(axis=1), first, last


def log_mass(start: NDArray, end: NDArray) -> NDArray:
    """(rows, length) twice -> the logarithm of each row's sum of exp(score) over all spans, in linear time."""
    return np.logaddexp.reduce(np.logaddexp.accumulate(start, axis=1) + end, axis=1)


def spans_by_score(start: NDArray, end: NDArray) -> Iterator[tuple[float, int, int]]:
    """(length,) twice -> every span with a finite score as (score, first, last), the best first.

    The heap holds ranges of first tokens, each for one last token. Taking a range's best span splits it in two.
    """
    totals = (np.maximum.accumulate(start) + end).tolist()
    heap = [(-total, last, 0, last + 1) for last, total in enumerate(totals)]
    heapq.heapify(heap)
    while heap and heap[0][0] < np.inf:
        negated, last, low, high = heapq.heappop(heap)
        first = low + int(start[low:high].argmax())
        yield -negated, first, last
        for begin, stop in ((low, first), (first + 1, high)):
            if begin < stop:
                heapq.heappush(heap, (-float(start[begin:stop].max() + end[last]), last, begin, stop))
