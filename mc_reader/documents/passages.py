"""Blocks to the passages that a network reads: about a paragraph each, with the context that it needs.

A passage's first line is its context: the headings above it, and the words that lead in to its list or table. Its
blocks follow, each ended like a sentence, and a row reads "Header: cell; Header: cell."
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from mc_reader.documents.blocks import Role, Span
from mc_reader.documents.lines import FIELD_KEY
from mc_reader.text.passage import Part, Passage
from mc_reader.text.sentences import sentence_around

LONGEST_CONTEXT = 150
"""In characters, for each heading or lead-in."""
_CONTEXT_NAMES = 4
_SHARED = 700
"""Neighbouring blocks share a passage of up to this many characters."""
_LONGEST = 1500
"""A longer block is cut at a sentence."""
_LEAD_IN = 1000
"""Ranks below every heading's."""


class Placed(NamedTuple):
    """A block whose spans count in its document's text."""

    role: Role
    level: int
    spans: list[Span]


def passages(text: str, blocks: Iterable[Placed]) -> Iterator[Passage]:
    context: list[tuple[int, str]] = []
    """(rank, words) for all that stands over the next block."""
    writer = _Writer(text)
    for role, level, spans in blocks:
        rank = _rank(role, level)
        while context and context[-1][0] >= rank:
            context.pop()
        size = sum(end - start + len(label) for start, end, label in spans)
        opens = role in ("heading", "caption")
        if writer.has_body and (opens or writer.size + size > _SHARED):
            yield writer.take()
        names = [words for _, words in context]
        for index, span in enumerate(_keys_apart(text, spans) if role in ("field", "item") else spans):
            for piece in _pieces(text, span):
                if writer.size + piece.end - piece.start > _LONGEST and writer.has_body:
                    yield writer.take()
                    names = [words for _, words in context] + [_words(text, spans[0])] * (index > 0)
                writer.write(piece, names, is_last=piece.end == spans[-1].end)
        writer.has_body = not opens or writer.size > _SHARED
        if opens or role == "item":
            context.append((rank, _words(text, spans[0])))
        elif role != "row" and text[spans[-1].end - 1] == ":":
            end = spans[-1].end
            lead = text[max(spans[-1].start, end - LONGEST_CONTEXT) : end]
            context.append((_LEAD_IN, lead[sentence_around(lead, len(lead) - 1, len(lead))[0] :]))
    if writer.size:
        yield writer.take()


def _rank(role: Role, level: int) -> int:
    """A block ends the reach of all context of its own rank or a later one."""
    if role == "heading":
        return level
    return _LEAD_IN + {"paragraph": 0, "field": 1, "code": 1, "caption": 1 + level, "item": 1 + level}.get(role, 300)


def _words(text: str, span: Span) -> str:
    words = text[span.start : min(span.end, span.start + LONGEST_CONTEXT)]
    return f"{span.label}: {words}" if span.label else words


def _keys_apart(text: str, spans: list[Span]) -> Iterator[Span]:
    for start, end, label in spans:
        if (key := FIELD_KEY.match(text, start, end)) and key.end() < end:
            yield Span(start, start + len(key[0].rstrip()), label)
            start = key.end()
        yield Span(start, end, label)


def _pieces(text: str, span: Span) -> Iterator[Span]:
    start, end, label = span
    while end - start > _LONGEST:
        near = text[start : start + _LONGEST]
        aim = _LONGEST * 3 // 4
        begin, stop = sentence_around(near, aim, aim + 1)
        if aim - begin < 300:
            cut = begin
        elif stop - aim <= 300:
            cut = stop
        else:  # There is no sentence to cut at.
            cut = next((found for gap in "\n ," if (found := near.rfind(gap, _LONGEST // 2)) > 0), _LONGEST)
        if piece := near[:cut].rstrip():
            yield Span(start, start + len(piece), label)
        start += len(near) - len(near[cut:].lstrip())
    yield Span(start, end, label)


class _Writer:
    def __init__(self, source: str) -> None:
        self._source = source
        self._text = ""
        self._parts: list[Part] = []
        self.size = 0
        """Without the context."""
        self.has_body = False

    def write(self, span: Span, context: list[str], is_last: bool) -> None:
        start, end, label = span
        if not self._parts and context:
            names = dict.fromkeys(" ".join(name.split()) for name in context[:1] + context[1:][1 - _CONTEXT_NAMES :])
            self._text = " ".join(name + "." * (name[-1:] not in ".!?:") for name in names) + "\n"
        lead = f"{label}: " if label else ""
        own = self._source[start:end]
        stop = " " if own[-1] in ".!?:;," or own[-2:] in ('."', ".)", ".\u201d") else ". " if is_last else "; "
        at = len(self._text) + len(lead)
        self._parts.append(Part(at, at + len(own), start))
        self._text += lead + own + stop
        self.size += len(lead) + len(own) + len(stop)
        self.has_body = True

    def take(self) -> Passage:
        passage = Passage(self._text[: max(len(self._text) - 1, self._parts[-1].end)], tuple(self._parts))
        self._text, self._parts, self.size, self.has_body = "", [], 0, False
        return passage
