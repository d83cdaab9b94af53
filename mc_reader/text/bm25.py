"""How well each window's words match a question's, by BM25."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from mc_reader.text.tokens import Tokens

_SATURATION = 1.2
_LENGTH_WEIGHT = 0.75
_COMMON = 1000


class Bm25:
    """A word that few of the windows hold counts most."""

    def __init__(self, windows: Sequence[Tokens]) -> None:
        counted = [np.unique(_terms(window), return_counts=True) for window in windows]
        terms = np.concatenate([terms for terms, _ in counted])
        order = terms.argsort(kind="stable")
        self._terms = terms[order]
        self._counts = np.concatenate([counts.astype(np.float32) for _, counts in counted])[order]
        self._windows = np.arange(len(windows), dtype=np.int32).repeat([len(terms) for terms, _ in counted])[order]
        lengths = np.array([len(window) for window in windows])
        self._damping = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * lengths / lengths.mean())

    def __call__(self, question: Tokens) -> NDArray[np.float64]:
        """Each window's score less the best one's: at most 0."""
        scores = self._scores(question, len(self._damping))
        return scores - scores.max()

    def best(self, question: Tokens, count: int) -> list[int]:
        """The best windows' indices, best first. For speed, words that very many of them hold are left out."""
        scores = self._scores(question, _COMMON)
        found = np.flatnonzero(scores)
        return found[np.argsort(-scores[found], kind="stable")[:count]].tolist()

    def _scores(self, question: Tokens, commonest: int) -> NDArray[np.float64]:
        terms = list(dict.fromkeys(_terms(question)))
        first, stop = self._terms.searchsorted(terms), self._terms.searchsorted(terms, "right")
        first = np.where(stop - first > commonest, stop, first)
        spread = stop - first
        hits = np.arange(spread.sum()) + (stop - spread.cumsum()).repeat(spread)
        rarity = np.log((len(self._damping) + 1) / (spread + 0.5)).repeat(spread)
        counts, windows = self._counts[hits], self._windows[hits]
        weights = rarity * counts * (_SATURATION + 1) / (counts + self._damping[windows])
        return np.bincount(windows, weights, len(self._damping)).astype(np.float64)


def _terms(tokens: Tokens) -> list[int]:
    return [hash(word.lower()) for word in tokens.words()]
