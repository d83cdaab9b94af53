"""Text that is ready for any number of questions."""

from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from operator import attrgetter

from mc_plugins.text.tokens import Tokens
from mc_plugins.text.windows import Windowing
from mc_plugins.text.word_overlap import WordOverlap


class Document:
    """The windows of one or more passages, which compete for one answer."""

    def __init__(self, passages: Sequence[Tokens], windowing: Windowing) -> None:
        cut = [windowing(passage) for passage in passages]
        self.passages = passages
        self.windows = [window for windows in cut for window in windows]
        self.sources = [source for source, windows in enumerate(cut) for _ in windows]
        self._weight = windowing.lexical_weight

    @cached_property
    def word_overlap(self) -> WordOverlap:
        return WordOverlap([window.tokens for window in self.windows])

    def owner(self, token: int) -> int:
        """For a single passage: the index of the window in which a span may start at this first token of a word."""
        index = bisect_right(self.windows, token, key=attrgetter("offset")) - 1
        while not self.windows[index].may_start[token - self.windows[index].offset]:
            index -= 1
        return index

    def priors(self, question: Tokens) -> list[float]:
        """What is added to the scores of each window's spans."""
        if len(self.windows) == 1 or not self._weight:
            return [0.0] * len(self.windows)
        return (self._weight * self.word_overlap(question)).tolist()
