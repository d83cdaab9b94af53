"""Passages that do not answer a question, for training scores that compare across windows and for "no answer"."""

import random
from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np

from mc_reader.datasets.example import Example
from mc_reader.text.bm25 import Bm25
from mc_reader.text.tokens import Tokens
from mc_reader.text.windowed_text import WindowedText
from mc_reader.text.windows import Window

_DRAWS_FOR_ANOTHER_ARTICLE = 10
_MAX_PADDING = 1.15


class Negatives:
    """A passage of which the data asks the same question is never one: it has an answer of its own."""

    def __init__(self, examples: Sequence[Example], documents: Mapping[str, WindowedText]) -> None:
        self._examples = examples
        self._documents = documents
        self._articles: dict[str, dict[str, None]] = {}
        for example in examples:
            self._articles.setdefault(example.article, {})[example.passage] = None
        self._asked = {(example.passage, example.question) for example in examples}
        self._index = lru_cache(maxsize=1024)(self._index_article)

    def related(self, example: Example, question: Tokens, length: int) -> Window | None:
        """The window from another passage of the article that shares most words with the question.

        It does not hold the answer's text, and is not much longer than `length`, since it joins the same batch.
        """
        if len(self._articles[example.article]) == 1:
            return None
        windows, overlap = self._index(example.article)
        for index in np.argsort(-overlap(question), kind="stable"):
            tokens = windows[index].tokens
            if len(tokens) <= _MAX_PADDING * length and (tokens.text, example.question) not in self._asked:
                text = tokens.text[tokens.starts[0] : tokens.ends[-1]]
                if not any(answer.text in text for answer in example.answers):
                    return windows[index]
        return None

    def unrelated(self, example: Example, chance: random.Random) -> Window | None:
        """Any window of another article."""
        for other in chance.choices(self._examples, k=_DRAWS_FOR_ANOTHER_ARTICLE):
            if other.article != example.article and (other.passage, example.question) not in self._asked:
                return chance.choice(self._documents[other.passage].windows)
        return None

    def _index_article(self, article: str) -> tuple[list[Window], Bm25]:
        windows = [window for passage in self._articles[article] for window in self._documents[passage].windows]
        return windows, Bm25([window.tokens for window in windows])
