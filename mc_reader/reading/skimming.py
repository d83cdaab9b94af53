"""Leaves out of each window the sentences that a small network finds unlikely to hold the question's answer."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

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
        """Only prose is skimmed: a row of a table or a line of a list is not like the sentences that it learnt on."""
        prose = [task for task in tasks if task[0].window.passage is None and len(task[0].window.tokens) >= _SHORTEST]
        prose = [task for task in prose if task[0].ranking.odds is None]  # Retrieval has already chosen sentences.
        chosen = set(map(id, prose))
        skimmed = side_by_side(self._skim, list(_batches(prose)), threads)
        return [task for task in tasks if id(task) not in chosen] + [task for batch in skimmed for task in batch]

    def _skim(self, batch: list[Task]) -> list[Task]:
        windows = [reading.window for reading, _ in batch]
        chances = np.exp(self.log_probabilities([window.tokens for window in windows], [asked for _, asked in batch]))
        places = (-chances).argsort(axis=1, kind="stable").argsort(axis=1)
        kept = (chances >= self.least_probability) | (places < batch[0][0].ranking.options.top_k)
        return [
            (
                reading
                if (keep := row[window.tokens.sentences()]).all()
                else reading._replace(window=window.excerpt(keep)),
                asked,
            )
            for (reading, asked), window, row in zip(batch, windows, kept, strict=True)
        ]


def sentence_numbers(passages: Sequence[Tokens], length: int | None = None) -> NDArray:
    return padded([passage.sentences() for passage in passages], length)


def _batches(tasks: Sequence[Task]) -> Iterator[list[Task]]:
    longest_last = sorted(tasks, key=lambda task: len(task[0].window.tokens))
    while longest_last:
        reading, question = longest_last[-1]
        count = max(_BATCH_TOKENS // max(len(reading.window.tokens), len(question)), 1)
        yield longest_last[-count:]
        del longest_last[-count:]
