"""Leaves out of each window the sentences that a small network finds unlikely to hold the question's answer."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, filterfalse

import numpy as np
from numpy.typing import NDArray

from mc_reader.reading.scheduling import Task, side_by_side
from mc_reader.text.features import padded
from mc_reader.text.tokens import Tokens

_SHORTEST = 64
"""Fewer tokens are read sooner than skimmed."""
_BATCH_TOKENS = 2048


@dataclass(frozen=True, kw_only=True)
class Skimming:
    log_probabilities: Callable[[Sequence[Tokens], Sequence[Tokens]], NDArray]
    """Passages and their questions -> (rows, sentences)."""
    least_probability: float

    def __call__(self, tasks: Sequence[Task], threads: int) -> list[Task]:
        skimmed = side_by_side(self._skim, list(_batches(filter(_is_skimmed, tasks))), threads)
        return [*filterfalse(_is_skimmed, tasks), *chain.from_iterable(skimmed)]

    def _skim(self, batch: list[Task]) -> list[Task]:
        windows = [reading.window for reading, _ in batch]
        chances = np.exp(self.log_probabilities([window.tokens for window in windows], [asked for _, asked in batch]))
        places = (-chances).argsort(axis=1, kind="stable").argsort(axis=1)
        kept = (chances >= self.least_probability) | (places < batch[0][0].ranking.options.top_k)
        skimmed = []
        for (reading, asked), window, row in zip(batch, windows, kept, strict=True):
            keep = row[window.tokens.sentences()]
            skimmed.append((reading if keep.all() else reading._replace(window=window.excerpt(keep)), asked))
        return skimmed


def sentence_numbers(passages: Sequence[Tokens], length: int | None = None) -> NDArray:
    return padded([passage.sentences() for passage in passages], length)


def _is_skimmed(task: Task) -> bool:
    """Only prose is: a table or list is not like what the skimmer learnt on, and retrieval has chosen its sentences."""
    ranking, window = task[0].ranking, task[0].window
    return window.passage is None and ranking.odds is None and len(window.tokens) >= _SHORTEST


def _batches(tasks: Iterable[Task]) -> Iterator[list[Task]]:
    longest_last = sorted(tasks, key=lambda task: len(task[0].window.tokens))
    while longest_last:
        reading, question = longest_last[-1]
        count = max(_BATCH_TOKENS // max(len(reading.window.tokens), len(question)), 1)
        yield longest_last[-count:]
        del longest_last[-count:]
