"""Shorter training passages: the answer's sentence and those most easily mistaken for it."""

import random
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise

import numpy as np

from mc_plugins.data.labelling import Labelled
from mc_reader.text import shapes
from mc_reader.text.tokens import Tokens
from mc_reader.text.windows import Window


def excerpt(
    labelled: Labelled, question: Tokens, size: int, noise: float = 0.0, chance: random.Random | None = None
) -> Labelled:
    """Keeps the answer's sentences, and others in their order while all fit into `size` tokens.

    The others are those that share most words with the question, where `chance` adds up to `noise` words to each.
    """
    row, first, last = labelled
    window = row.window
    if len(window.tokens) <= size:
        return labelled
    asked = _content_words(question.words())

    def priority(sentence: tuple[int, int, set[str]]) -> float:
        start, stop, words = sentence
        if start <= last and first < stop:
            return np.inf
        return len(words & asked) + (noise * chance.random() if chance else 0)

    keep, room = np.zeros(len(window.tokens), bool), size
    for start, stop, _ in sorted(_sentences(window), key=priority, reverse=True):
        if stop - start <= room or room == size or (start <= last and first < stop):
            keep[start:stop], room = True, room - (stop - start)
    shift = first - int(np.count_nonzero(keep[:first])) if first > 0 else 0
    return replace(row, window=window.excerpt(keep)), first - shift, last - shift


def without_answer(rows: Sequence[Labelled]) -> Window | None:
    """The answer's window, less each sentence that has a part of it or repeats its text. None if that is all."""
    row, first, last = next(each for each in rows if each[0].home)
    tokens, answers = row.window.tokens, [answer.text.casefold() for answer in row.example.answers]
    keep = np.zeros(len(tokens), bool)
    for start, stop, _ in _sentences(row.window):
        text = tokens.text[tokens.starts[start] : tokens.ends[stop - 1]].casefold()
        keep[start:stop] = (stop <= first or last < start) and not any(answer in text for answer in answers)
    return row.window.excerpt(keep) if (keep & row.window.may_start).any() else None


@lru_cache(maxsize=256)
def _sentences(window: Window) -> list[tuple[int, int, set[str]]]:
    words = window.tokens.words()
    starts = (np.flatnonzero(window.tokens.shapes[1:] & shapes.SENTENCE_START) + 1).tolist()
    return [(start, stop, _content_words(words[start:stop])) for start, stop in pairwise([0, *starts, len(words)])]


def _content_words(words: list[str]) -> set[str]:
    return {word[:5].lower() for word in words if len(word) > 3}
