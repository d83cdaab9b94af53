"""Cuts a passage of any length into the overlapping windows that a network reads."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mc_reader.errors import InputError
from mc_reader.text import shapes
from mc_reader.text.passage import Part, Passage
from mc_reader.text.tokens import Tokens
from mc_reader.text.values import whole_values


@dataclass(frozen=True, slots=True, eq=False)
class Window:
    """Each word may start an answer in exactly one window, so no span is found, or counted, twice."""

    tokens: Tokens
    offset: int
    """Where `tokens` begin among the passage's."""
    may_start: NDArray[np.bool_]
    may_end: NDArray[np.bool_]
    parts: NDArray[np.int32]
    """A rising number for each token. All tokens of an answer have the same."""
    passage: Passage | None = None
    """Where answers may lie, if not everywhere."""

    @classmethod
    def of(cls, passage: Tokens, start: int, stop: int, own_start: int, own_stop: int) -> "Window":
        boundary = passage.shapes[start : stop + 1] & shapes.INSIDE_WORD == 0
        may_start = np.zeros(stop - start, bool)
        own = slice(own_start - start, own_stop - start)
        may_start[own] = boundary[own]
        may_end = np.append(boundary[1:], True)[: stop - start]
        tokens = passage[start:stop]
        has_text = tokens.ends > tokens.starts  # Some tokenizers make tokens of white space.
        return cls(tokens, start, may_start & has_text, may_end & has_text, np.zeros(stop - start, np.int32))

    def within(self, passage: Passage) -> "Window":
        """Tokens outside the passage's parts are still read, but no answer holds them."""
        starts, ends, _ = np.array([Part(0, 0, 0), *passage.parts]).T
        parts = starts.searchsorted(self.tokens.starts, "right") - 1
        inside = self.tokens.ends <= ends[parts]
        return Window(
            self.tokens, self.offset, self.may_start & inside, self.may_end & inside, parts - parts[0], passage
        )

    def excerpt(self, keep: NDArray[np.bool_]) -> "Window":
        """Only the tokens to `keep`. No answer bridges a gap."""
        parts = self.parts + np.cumsum(~keep, dtype=np.int32)
        return Window(
            self.tokens[keep], self.offset, self.may_start[keep], self.may_end[keep], parts[keep], self.passage
        )

    def characters(self, first: int, last: int) -> tuple[int, int]:
        """Where the answer from token `first` to `last` starts and ends, with any value whole that it would cut."""
        text, start, end = self.tokens.text, int(self.tokens.starts[first]), int(self.tokens.ends[last])
        low, high, _ = self.passage.part_at(start) if self.passage else Part(0, len(text), 0)
        start, end = whole_values(text, start, end)
        return max(start, low), min(end, high)


@dataclass(frozen=True)
class Windowing:
    """`size` and `overlap` count tokens. `lexical_weight` scales the head start from `text.bm25`."""

    size: int = 512
    overlap: int = 32
    lexical_weight: float = 0.0

    def __post_init__(self) -> None:
        if not 1 <= self.overlap <= self.size // 4:
            raise InputError(f"the overlap must be from 1 to a quarter of the window's {self.size} tokens")

    def __call__(self, passage: Tokens) -> list[Window]:
        """One window if the passage fits. Else each runs on by `overlap` tokens past the part that it owns."""
        length = len(passage)
        if length <= self.size:
            return [Window.of(passage, 0, length, 0, length)]
        windows = []
        own_start = 0
        while own_start < length:
            own_stop = self._own_stop(passage, own_start)
            stands_alone = passage.shapes[own_start] & shapes.PARAGRAPH_START
            start = own_start if stands_alone else max(own_start - self.overlap, 0)
            windows.append(Window.of(passage, start, min(own_stop + self.overlap, length), own_start, own_stop))
            own_start = own_stop
        return windows

    def _own_stop(self, passage: Tokens, start: int) -> int:
        """The next paragraph, as networks are trained on paragraphs; else the last sentence or word that fits."""
        earliest, latest = start + 2 * self.overlap, start + self.size - 2 * self.overlap
        bits = passage.shapes[earliest : latest + 1]
        if len(paragraphs := np.flatnonzero(bits & shapes.PARAGRAPH_START)):
            return earliest + int(paragraphs[0])
        if latest >= len(passage):
            return len(passage)
        for breaks in (bits & shapes.SENTENCE_START, ~bits & shapes.INSIDE_WORD):
            if len(places := np.flatnonzero(breaks)):
                return earliest + int(places[-1])
        return latest
