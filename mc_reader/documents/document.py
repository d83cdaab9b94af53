"""A file's text, with the place of each of its blocks."""

import io
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from typing import get_args

from mc_reader import limits
from mc_reader.documents.blocks import Block, Notice, Role, Span
from mc_reader.documents.excerpt import Excerpt, Location
from mc_reader.documents.passages import LONGEST_CONTEXT, Placed, passages
from mc_reader.text.passage import Passage

_ROLES: tuple[Role, ...] = get_args(Role)
_SHOWN_AROUND = 1000
_ON_THE_NEXT_LINE = {"item", "field", "row"}


class Document:
    """Offsets count in `text`. Blocks are kept as arrays of numbers, as a table may have millions of cells."""

    def __init__(self, name: str, blocks: Iterable[Block | Notice], unit: str = "line") -> None:
        self.name = name
        self.notices: list[str] = []
        """What was left out. They do not name the file."""
        self._roles, self._levels = bytearray(), bytearray()
        self._first_spans = array("i")
        self._starts, self._ends, self._labels = array("i"), array("i"), array("i")
        self._mark_offsets, self._mark_numbers = array("i"), array("i")
        self._unit_offsets, self._units = array("i", [0]), [unit]
        self._headings, self._parents = array("i"), array("i")
        labels = {"": 0}
        text, size, last = io.StringIO(newline=""), 0, ""
        for block in blocks:
            if isinstance(block, Notice):
                self.notices.append(block.text)
                continue
            if block.before is not None:
                size += text.write(block.before)
            if not block.text or block.text.isspace():
                continue
            if block.before is None and size:
                close = block.role in _ON_THE_NEXT_LINE and last in (block.role, "header row")
                size += text.write("\n" if close else "\n\n")
            self._add(block, size, block.unit or unit, labels)
            size, last = size + text.write(block.text), block.role
            limits.check_limit(size, limits.MAX_DOCUMENT_CHARACTERS, "the text", "characters")
        self._first_spans.append(len(self._starts))
        self._label_texts = list(labels)
        self.text = text.getvalue() if self._roles else ""

    def __len__(self) -> int:
        """The number of blocks."""
        return len(self._roles)

    def blocks(self) -> Iterator[Placed]:
        return map(self._block, range(len(self)))

    def passages(self) -> Iterator[Passage]:
        """What a network reads: about a paragraph at a time, with its context. Their origins count in `text`."""
        return passages(self.text, self.blocks())

    def place(self, offset: int) -> str:
        """Such as "line 12" or "page 3"."""
        unit = self._units[_last(self._unit_offsets, offset)]
        return f"{unit} {self._mark_numbers[_last(self._mark_offsets, offset)]}"

    def locate(self, start: int, end: int) -> Location:
        return self._excerpt(start, end).locate(start, end)

    def excerpt(self, passage: Passage) -> Excerpt:
        """All that is needed to locate an answer in one of `passages()`."""
        last = passage.parts[-1]
        return self._excerpt(passage.parts[0].origin, last.origin + last.end - last.start)

    def _excerpt(self, start: int, end: int) -> Excerpt:
        # A block may be as long as the document, so no more is taken than its sentences or its row can show.
        low, high = start - _SHOWN_AROUND, end + _SHOWN_AROUND
        first, last = (_last(self._first_spans, _last(self._starts, at)) for at in (start, max(end - 1, start)))
        blocks = []
        for index in range(first, last + 1):
            spans = range(
                max(self._first_spans[index], bisect_right(self._ends, low)),
                min(self._first_spans[index + 1], bisect_left(self._starts, high)),
            )
            clipped = [(max(begin, low), min(stop, high), label) for begin, stop, label in map(self._span, spans)]
            blocks.append((_ROLES[self._roles[index]].endswith("row"), self._heading(index), clipped))
        marks = self._mark_offsets[_last(self._mark_offsets, start) : _last(self._mark_offsets, end) + 1]
        offset = blocks[0][2][0][0]
        return Excerpt(offset, self.text[offset : blocks[-1][2][-1][1]], blocks, [(at, self.place(at)) for at in marks])

    def _add(self, block: Block, start: int, unit: str, labels: dict[str, int]) -> None:
        level = min(block.level, 255)
        if block.role == "heading":
            parent = len(self._headings) - 1
            while parent >= 0 and self._levels[self._headings[parent]] >= level:
                parent = self._parents[parent]
            self._headings.append(len(self._roles))
            self._parents.append(parent)
        self._roles.append(_ROLES.index(block.role))
        self._levels.append(level)
        self._first_spans.append(len(self._starts))
        for begin, end, label in block.spans or ((0, len(block.text), ""),):
            self._starts.append(start + begin)
            self._ends.append(start + end)
            self._labels.append(labels.setdefault(label, len(labels)))
        if unit != self._units[-1]:
            self._unit_offsets.append(start)
            self._units.append(unit)
        for offset, number in ((0, block.number), *block.breaks):
            self._mark_offsets.append(start + offset)
            self._mark_numbers.append(number)

    def _block(self, index: int) -> Placed:
        spans = range(self._first_spans[index], self._first_spans[index + 1])
        return Placed(_ROLES[self._roles[index]], self._levels[index], [self._span(span) for span in spans])

    def _span(self, index: int) -> Span:
        return Span(self._starts[index], self._ends[index], self._label_texts[self._labels[index]])

    def _heading(self, index: int) -> str:
        names, heading = [], bisect_right(self._headings, index) - 1
        while heading >= 0:
            start, end, _ = self._span(self._first_spans[self._headings[heading]])
            names.append(" ".join(self.text[start : min(end, start + LONGEST_CONTEXT)].split()))
            heading = self._parents[heading]
        return " > ".join(dict.fromkeys(reversed(names)))


def _last(offsets: "array[int]", offset: int) -> int:
    return max(bisect_right(offsets, offset) - 1, 0)
