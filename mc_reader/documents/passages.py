"""Blocks to the passages that a network reads: about a paragraph each, with the context that it needs.

A passage's first line is its context: the headings above it, and the words that lead in to its list or table. Its
blocks follow, each ended like a sentence. Networks are trained on prose, so a row is a passage of its own that reads
"Plan is Solo, the Price of Solo is $9." `benchmarks.structured` measures such wordings.
"""

import re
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
_ROW_NAME = re.compile(r"(?=.{0,60}[^\W\d]).{1,60}")
_STOPPED = re.compile(r"""(?:[.!?]["')\u201d\u2019]?|[:;,])$""")


class Placed(NamedTuple):
    """A block whose spans count in its document's text."""

    role: Role
    level: int
    spans: list[Span]


def passages(text: str, blocks: Iterable[Placed]) -> Iterator[Passage]:
    context: list[tuple[int, str]] = []
    """(rank, words) for all that stands over the next block."""
    writer = _Writer(text)
    last_depth, last_alone = 0, False
    for role, level, spans in blocks:
        rank = _rank(role, level)
        while context and context[-1][0] >= rank:
            context.pop()
        opens, alone = role in ("heading", "caption"), role == "row" and any(span.label for span in spans)
        depth = level if role == "item" else 0
        is_full = writer.size + spans[-1].end - spans[0].start > _SHARED
        if writer.has_body and (opens or alone or last_alone or is_full or (role == "item" and depth < last_depth)):
            yield writer.take()
        yield from writer.write(role, spans, [words for _, words in context])
        writer.has_body = not opens or writer.size > _SHARED
        last_depth, last_alone = depth, alone
        start, end = spans[-1].start, spans[-1].end
        if opens or (role == "item" and text[end - 1] != ":"):
            context.append((rank, _opening(text, spans[0])))
        elif role != "row" and text[end - 1] == ":":
            lead = text[max(start, end - LONGEST_CONTEXT) : end]
            context.append((rank, lead[sentence_around(lead, len(lead) - 1, len(lead))[0] :]))
    if writer.size:
        yield writer.take()


def _rank(role: Role, level: int) -> int:
    """A block ends the reach of all context of its own rank or a later one."""
    if role == "heading":
        return level
    return _LEAD_IN + {"paragraph": 0, "field": 1, "code": 1, "caption": 2 + level, "item": 2 + level}.get(role, 300)


def _opening(text: str, span: Span) -> str:
    words = text[span.start : min(span.end, span.start + LONGEST_CONTEXT)]
    return words if span.end - span.start <= LONGEST_CONTEXT else words[: sentence_around(words, 0, 1)[1]]


def _naming_cell(text: str, spans: list[Span]) -> Span | None:
    """The cell that says what its row is about: one under "Name", or else an early one that is no mere number."""
    likely = [span for span in spans if span.label.lower() in ("name", "full name", "title")] + spans[:2]
    return next((span for span in likely if _ROW_NAME.fullmatch(text, span.start, span.end)), None)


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
        self._headers: dict[str, int] = {}
        """The origin of each cell of the last header row."""
        self.size = 0
        """Without the context."""
        self.has_body = False

    def write(self, role: Role, spans: list[Span], context: list[str]) -> Iterator[Passage]:
        """Gives the passages that a long block fills."""
        if role == "header row":
            self._headers = {self._source[start:end]: start for start, end, _ in spans}
        named = _naming_cell(self._source, spans) if role == "row" else None
        name = self._source[named.start : named.end] if named else ""
        between = ": " if role == "row" and len(spans) == 2 and not spans[1].label else ", "
        last_label = ""
        for span in _keys_apart(self._source, spans) if role in ("field", "item") else spans:
            for start, end, label in _pieces(self._source, span):
                if self.has_body and self.size + end - start > _LONGEST:
                    yield self.take()
                    last_label = ""
                if not self._parts:
                    self._text = _first_line(context)
                if label and label != last_label:
                    self._label(
                        label, name if named and start != named.start and (self._parts or start > named.start) else ""
                    )
                self._own(start, end, ". " if end == spans[-1].end else between)
                last_label = label
        if role in ("heading", "caption"):  # On a line of its own, as it will be in the context of later passages.
            self._text = f"{self._text[:-1]}\n"

    def take(self) -> Passage:
        passage = Passage(self._text[:-1], tuple(self._parts))
        self._text, self._parts, self.size, self.has_body = "", [], 0, False
        return passage

    def _label(self, label: str, row_name: str) -> None:
        """A header may be the answer too, as in "Which plan has 30 seats?" with a column for each plan."""
        if row_name and self._parts and label in self._headers:
            start = len(self._text) + len("the ")
            self._parts.append(Part(start, start + len(label), self._headers[label]))
        self._add(f"the {label} of {row_name} is " if row_name else f"{label} is ")

    def _own(self, start: int, end: int, stop: str) -> None:
        own = self._source[start:end]
        self._parts.append(Part(len(self._text), len(self._text) + len(own), start))
        self._add(own + (" " if _STOPPED.search(own[-2:]) else stop))
        self.has_body = True

    def _add(self, text: str) -> None:
        self._text += text
        self.size += len(text)


def _first_line(context: list[str]) -> str:
    """The outermost name, which says what the document is, and the nearest ones."""
    names = dict.fromkeys(" ".join(name.split()) for name in context[:1] + context[1:][1 - _CONTEXT_NAMES :])
    return " ".join(name if _STOPPED.search(name[-2:]) else f"{name}." for name in names) + "\n" * bool(names)
