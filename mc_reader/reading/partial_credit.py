"""Spans that overlap are one answer: each adds its probability to the best of them, times their F1 in tokens."""

import numpy as np
from numpy.typing import NDArray

_REACH = np.arange(-12, 13)
"""How far another span's start and end may lie from the best one's."""
_LONGEST = 40


def _f1_table() -> NDArray:
    """By the best span's last token (its first is 0), the other's first token, and its last one's distance."""
    last = np.arange(_LONGEST)[:, None, None]
    begin, stop = _REACH[:, None], last + _REACH
    shared = (np.minimum(stop, last) - np.maximum(begin, 0) + 1).clip(min=0)
    return 2 * shared / (last + 1 + (stop - begin + 1).clip(min=0))


_F1 = _f1_table()


def credit(start: NDArray, end: NDArray, parts: NDArray, first: NDArray, last: NDArray, temperature: float) -> NDArray:
    """For each row, the factor by which the probability of its span from `first` to `last` grows. See `decoding`."""
    rows, own = np.arange(len(start))[:, None], len(_REACH) // 2
    weights = []
    for scores, place in ((start, first), (end, last)):
        places = place[:, None] + _REACH
        inside = places.clip(0, start.shape[1] - 1)
        near, part = scores[rows, inside], parts[rows, inside]
        allowed = (inside == places) & (part == part[:, own, None])
        log_ratio = (near - near[:, own, None]) / temperature
        ratio = np.exp(np.minimum(log_ratio, 100))
        weights.append(ratio * allowed)
    f1 = _F1[np.minimum(last - first, _LONGEST - 1)]
    return (weights[0][:, None] @ f1 @ weights[1][:, :, None]).ravel()
