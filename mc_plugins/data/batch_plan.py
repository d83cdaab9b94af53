"""Which questions go into which batch. It follows from the seed and the pass over the data, and from nothing else."""

from collections.abc import Sequence

import numpy as np
from allennlp.common.checks import ConfigurationError
from numpy.typing import NDArray


class BatchPlan:
    """Batches of units that have about one length. A unit has `rows` rows, which stay together.

    Units with the same number in `families` tend to share a batch, as do those with equal `question_lengths`, if given.
    The number of batches is the same in every pass, and a multiple of `workers`. Where a `count` is given, a few
    batches are joined or halved to make it that.
    """

    def __init__(
        self,
        lengths: Sequence[int],
        rows: Sequence[int],
        families: Sequence[int],
        batch_size: int,
        max_tokens: int,
        seed: int | None,
        workers: int = 1,
        count: int | None = None,
        question_lengths: Sequence[int] | None = None,
    ) -> None:
        self._question_lengths = np.array(question_lengths or [0] * len(lengths))
        self._lengths, self._families, self._seed = np.array(lengths), np.array(families), seed
        sizes = _cut([(lengths[unit], rows[unit]) for unit in self._order(0)], batch_size, max_tokens)
        while count and len(sizes) > count:
            smallest = int(np.add(sizes[:-1], sizes[1:]).argmin())
            sizes[smallest : smallest + 2] = [sum(sizes[smallest : smallest + 2])]
        while len(sizes) % workers or len(sizes) < (count or 0):
            largest = sizes.index(max(sizes))
            if sizes[largest] == 1:
                if count:  # A later pass may be a few questions short.
                    break
                raise ConfigurationError(
                    f"{len(lengths)} questions in batches of one cannot be shared evenly among {workers} workers"
                )
            sizes[largest : largest + 1] = sizes[largest] // 2, (sizes[largest] + 1) // 2
        self._cuts = np.cumsum(sizes)[:-1]

    def __len__(self) -> int:
        return len(self._cuts) + 1

    def batches(self, data_pass: int) -> list[NDArray]:
        batches = np.split(self._order(data_pass), self._cuts)
        if self._seed is None:
            return batches
        return [batches[index] for index in np.random.default_rng([self._seed, data_pass, 1]).permutation(len(self))]

    def _order(self, data_pass: int) -> NDArray:
        ties = self._families
        if self._seed is not None:
            ties = np.random.default_rng([self._seed, data_pass, 0]).permutation(ties.max() + 1)[ties]
        return np.lexsort((ties, self._question_lengths, -self._lengths))


def _cut(units: list[tuple[int, int]], batch_size: int, max_tokens: int) -> list[int]:
    """How many of the units, given longest first as (length, rows), each batch takes."""
    sizes: list[int] = []
    room = 0
    for length, rows in units:
        if rows > room or sizes[-1] == batch_size:
            sizes.append(0)
            room = max_tokens // length
        sizes[-1] += 1
        room -= rows
    return sizes
