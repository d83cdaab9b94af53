"""Passages cut into sentences, and put together again from some of them."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from mc_reader.retrieval.words import Words, words_of
from mc_reader.text.passage import Passage
from mc_reader.text.shapes import sentence_starts

_SHORTEST_DIVIDED_PART = 200
"""A shorter cell, item or field is never divided."""
_LONGEST_SENTENCE = 800
_LONGEST_ENTRY = 1500
_SHORTEST_PARAGRAPH = 200
_MOST_SENTENCES = 255
_CHARACTERS_AT_ONCE, _OVERLAP = 500_000, 100
_BLANK_LINE = re.compile(r"\n[^\S\n]*\n\s*")
_FULL_STOP = re.compile(r"[.!?]\s+")


@dataclass(frozen=True, slots=True, kw_only=True)
class Entry:
    """About a paragraph: what the search finds."""

    passage: Passage
    ends: list[int]
    """Where each sentence ends in the passage's text. Sentence 0 is the headings, and may be empty."""
    words: Words
    """Those of sentence 0 include the document's title."""
    source: Any = None
    """Tells its owner where it comes from."""

    @property
    def key(self) -> int:
        """Equal for copies."""
        digest = hashlib.blake2b(self.passage.text.strip().encode(), digest_size=8).digest()
        return int.from_bytes(digest, signed=True)

    def excerpt(self, sentences: Iterable[int]) -> Passage:
        """The headings and these sentences."""
        bounds = [0, *self.ends]
        return self.passage.excerpt((bounds[each], bounds[each + 1]) for each in (0, *sentences))


def entries_of(passage: Passage, title: str = "", source: Any = None) -> Iterator[Entry]:
    """One for a paragraph, and several for a longer passage."""
    text, body = passage.text, passage.body
    paragraphs = {gap.end() for gap in _BLANK_LINE.finditer(text, body)}
    group = [body]
    for end in _sentence_ends(passage, body, paragraphs):
        if len(group) > 1 and (
            end - group[0] > _LONGEST_ENTRY
            or len(group) > _MOST_SENTENCES
            or (group[-1] in paragraphs and group[-1] - group[0] >= _SHORTEST_PARAGRAPH)
        ):
            yield from _entry(passage, title, source, body, group)
            group = group[-1:]
        group.append(end)
    yield from _entry(passage, title, source, body, group)


def _entry(passage: Passage, title: str, source: Any, body: int, bounds: list[int]) -> Iterator[Entry]:
    text, cut = passage.text, passage.excerpt([(0, body), (bounds[0], bounds[-1])])
    if cut.parts and cut.text.strip():
        sentences = [f"{title} {text[:body]}", *(text[start:end] for start, end in pairwise(bounds))]
        ends = [end - bounds[0] + body for end in bounds]
        yield Entry(passage=cut, ends=ends, words=words_of(sentences), source=source)


def _sentence_ends(passage: Passage, body: int, paragraphs: set[int]) -> Iterator[int]:
    text, parts = passage.text, passage.parts
    ends = {*paragraphs, len(text)}
    for start, end, _ in parts:
        if end - start >= _SHORTEST_DIVIDED_PART:
            for at in range(start, end, _CHARACTERS_AT_ONCE):
                ends.update((sentence_starts(text[at : min(at + _CHARACTERS_AT_ONCE + _OVERLAP, end)]) + at).tolist())
        if stop := _FULL_STOP.match(text, end - 1) or _FULL_STOP.match(text, end):
            ends.add(stop.end())
    start = body
    for end in sorted(end for end in ends if end > body):
        while end - start > _LONGEST_SENTENCE:
            limit = start + _LONGEST_SENTENCE
            cuts = (text.rfind(gap, start + _LONGEST_SENTENCE // 2, limit) for gap in ("\n", "; ", ", ", " "))
            yield (start := next((cut + 1 for cut in cuts if cut > 0), limit))
        yield (start := end)
