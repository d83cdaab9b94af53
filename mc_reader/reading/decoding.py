"""Spans from start and end scores, in linear time. A span scores `start[first] + end[last]`, and `first <= last`.

All arrays are (rows, length). `parts` numbers the tokens, rising along each row, and a span lies inside one part.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

_APART = 1e5
"""Lifts each part's start scores so far above those before it that a running maximum or sum forgets them."""


def best_spans(start: NDArray, end: NDArray, parts: NDArray, longest: int | None = None) -> tuple[NDArray, ...]:
    """Each row's best score, first token and last token, among spans of up to `longest` tokens. -inf if it has none."""
    lift, places = _APART * parts, np.arange(start.shape[1])
    lifted, reach = start + lift, min(longest or len(places), len(places))
    if reach == len(places):
        running = np.maximum.accumulate(lifted, axis=1)
    else:
        running = sliding_window_view(np.pad(lifted, ((0, 0), (reach - 1, 0)), "edge"), reach, axis=1).max(axis=2)
    totals = running - lift + end
    last, best = totals.argmax(axis=1), totals.max(axis=1)
    lengths = last[:, None] - places
    first = np.where((lengths >= 0) & (lengths < reach), lifted, -np.inf).argmax(axis=1)
    return np.where(best > -_APART / 2, best, -np.inf), first, last


def without(start: NDArray, end: NDArray, parts: NDArray, first: NDArray, last: NDArray) -> tuple[NDArray, ...]:
    """The three arrays with only those spans left that do not touch each row's span from `first` to `last`."""
    places = np.arange(start.shape[1])
    after = places > last[:, None]
    free = after | (places < first[:, None])
    return np.where(free, start, -np.inf), np.where(free, end, -np.inf), parts + after


def log_mass(start: NDArray, end: NDArray, parts: NDArray) -> NDArray:
    """The logarithm of each row's sum of exp(score) over all spans."""
    return np.logaddexp.reduce(_ending_at(start, end, parts), axis=1)


def boundary_masses(start: NDArray, end: NDArray, parts: NDArray) -> tuple[NDArray, NDArray]:
    """That logarithm for the spans that start, and for those that end, at each token. It also takes a single row."""
    return _ending_at(end[..., ::-1], start[..., ::-1], -parts[..., ::-1])[..., ::-1], _ending_at(start, end, parts)


def _ending_at(start: NDArray, end: NDArray, parts: NDArray) -> NDArray:
    lift = _APART * parts
    return np.logaddexp.accumulate(start + lift, axis=-1) - lift + end
