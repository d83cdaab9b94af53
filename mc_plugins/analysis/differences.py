"""How far apart runs are, and how sure that is."""

from collections.abc import Sequence
from typing import TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

_RESAMPLES = 10_000
_FEWEST_ARTICLES = 5


class Difference(TypedDict):
    """With its 95% interval."""

    mean: float
    low: float
    high: float


class PairedBootstrap:
    """`scores` has a row for each run and a column for each question.

    Questions on one article are not independent, so whole articles are resampled. A handful of articles would give
    only a handful of different samples, and then questions are.
    """

    def __init__(self, scores: Sequence[NDArray], articles: ArrayLike) -> None:
        names, unit = np.unique(articles, return_inverse=True)
        if len(names) < _FEWEST_ARTICLES:
            unit = np.arange(len(unit))
        sums, counts = np.array([np.bincount(unit, row) for row in scores]), np.bincount(unit)
        chance, size = np.random.default_rng(0), len(counts)
        draws = (np.bincount(chance.integers(size, size=size), minlength=size) for _ in range(_RESAMPLES))
        self._means = np.mean(scores, axis=1)
        self._resampled = np.stack([sums @ draw / (counts @ draw) for draw in draws], axis=1)

    def against(self, baseline: int) -> list[Difference]:
        """Each run's mean less that run's."""
        lows, highs = np.percentile(self._resampled - self._resampled[baseline], [2.5, 97.5], axis=1).tolist()
        means = (self._means - self._means[baseline]).tolist()
        return [Difference(mean=mean, low=low, high=high) for mean, low, high in zip(means, lows, highs, strict=True)]
