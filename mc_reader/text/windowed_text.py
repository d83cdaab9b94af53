"""A passage that is ready for any number of questions."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from operator import attrgetter

from mc_reader.text.bm25 import Bm25
from mc_reader.text.passage import Part, Passage
from mc_reader.text.tokens import Tokens
from mc_reader.text.windows import Windowing


class WindowedText:
    """A passage's windows, which compete for one answer. With `passage`, it lies inside one of its parts."""

    def __init__(self, tokens: Tokens, windowing: Windowing, passage: Passage | None = None) -> None:
        self.tokens = tokens
        self.windows = windowing(tokens)
        if passage and passage != Passage.whole(tokens.text):
            self.windows = [window.within(passage) for window in self.windows]
        self._weight = windowing.lexical_weight

    @classmethod
    def of_joined(cls, tokens: Tokens, windowing: Windowing, passages: Sequence[Passage]) -> "WindowedText":
        """For a text that holds all of each passage. They get the windows that they would get alone, and no priors."""
        text = cls(tokens, replace(windowing, lexical_weight=0.0))
        parts = (Part(at, at + end - start, at) for passage in passages for start, end, at in passage.parts)
        whole, text.windows = Passage(tokens.text, tuple(parts)), []
        for passage in passages:
            first, stop = tokens.starts.searchsorted([passage.offset, passage.offset + len(passage.text)]).tolist()
            windows = windowing(tokens[first:stop]) if stop > first else []
            text.windows += [replace(window, offset=first + window.offset).within(whole) for window in windows]
        return text

    @cached_property
    def bm25(self) -> Bm25:
        return Bm25([window.tokens for window in self.windows])

    def owner(self, token: int) -> int:
        """The index of the window in which a span may start at this first token of a word."""
        index = bisect_right(self.windows, token, key=attrgetter("offset")) - 1
        while not self.windows[index].may_start[token - self.windows[index].offset]:
            index -= 1
        return index

    def priors(self, question: Tokens) -> list[float]:
        """What is added to the scores of each window's spans."""
        if len(self.windows) == 1 or not self._weight:
            return [0.0] * len(self.windows)
        return (self._weight * self.bm25(question)).tolist()
