"""Passages that do not answer a question, for training scores that compare across windows and for "no answer"."""

import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import islice

from mc_reader.datasets.example import Example
from mc_reader.text.bm25 import Bm25
from mc_reader.text.tokens import Tokens
from mc_reader.text.windowed_text import WindowedText
from mc_reader.text.windows import Window

_DRAWS_FOR_ANOTHER_ARTICLE = 10
_MAX_PADDING = 1.15
_CANDIDATES = 50
_RETRIEVED = 3


class Negatives:
    """A passage is never one if it holds the answer's text, or if the data asks the same question of it."""

    def __init__(self, examples: Sequence[Example], texts: Mapping[str, WindowedText]) -> None:
        self._examples = examples
        self._texts = texts
        self._articles: dict[str, dict[str, None]] = {}
        for example in examples:
            self._articles.setdefault(example.article, {})[example.passage] = None
        self._asked = {(example.passage, example.question) for example in examples}
        self._article_index = lru_cache(maxsize=1024)(lambda article: self._index(self._articles[article]))

    def related(self, example: Example, question: Tokens, length: int) -> Window | None:
        """The window that shares most words with the question, from its article if that has other passages.

        It is not much longer than `length`, since it joins the same batch.
        """
        index = self._article_index(example.article) if len(self._articles[example.article]) > 1 else self._whole_index
        return next(
            (each for each in self._like(example, question, *index) if len(each.tokens) <= _MAX_PADDING * length), None
        )

    def retrieved(self, example: Example, question: Tokens, chance: random.Random) -> Window | None:
        """One of the few windows that a search of all the data finds first."""
        windows = list(islice(self._like(example, question, *self._whole_index), _RETRIEVED))
        return chance.choice(windows) if windows else None

    def unrelated(self, example: Example, chance: random.Random) -> Window | None:
        """Any window of another article."""
        for other in chance.choices(self._examples, k=_DRAWS_FOR_ANOTHER_ARTICLE):
            if other.article != example.article and self._lacks_answer(other.passage, example):
                return chance.choice(self._texts[other.passage].windows)
        return None

    def _like(self, example: Example, question: Tokens, windows: list[Window], bm25: Bm25) -> Iterator[Window]:
        best = (windows[index] for index in bm25.best(question, _CANDIDATES))
        return (window for window in best if self._lacks_answer(window.tokens.text, example))

    def _lacks_answer(self, passage: str, example: Example) -> bool:
        if (passage, example.question) in self._asked:
            return False
        return not any(answer.text.casefold() in passage.casefold() for answer in example.answers)

    @cached_property
    def _whole_index(self) -> tuple[list[Window], Bm25]:
        return self._index(self._texts)

    def _index(self, passages: Iterable[str]) -> tuple[list[Window], Bm25]:
        windows = [window for passage in passages for window in self._texts[passage].windows]
        return windows, Bm25([window.tokens for window in windows])
