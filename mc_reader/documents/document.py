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
        return self._excerpt([(start, end)]).locate(start, end)

    def excerpt(self, passage: Passage) -> Excerpt:
        """All that is needed to locate an answer in one of `passages()`."""
        return self._excerpt(sorted((origin, origin + end - start) for start, end, origin in passage.parts))

    def _excerpt(self, stretches: list[tuple[int, int]]) -> Excerpt:
        by_block: dict[int, tuple[int, int]] = {}
        for start, end in stretches:
            index = _last(self._first_spans, _last(self._starts, start))
            by_block[index] = (by_block.get(index, (start,))[0], end)
        excerpt = Excerpt([], [])
        for index, (start, end) in by_block.items():
            # A block may be as long as the document, so no more is taken than its sentences or its row can show.
            low, high = start - _SHOWN_AROUND, end + _SHOWN_AROUND
            first, stop = self._first_spans[index : index + 2]
            near = range(
                bisect_right(self._ends, low, first, stop - 1), bisect_left(self._starts, high, first + 1, stop)
            )
            spans = [(max(begin, low), min(finish, high), label) for begin, finish, label in map(self._span, near)]
            is_row = _ROLES[self._roles[index]].endswith("row")
            excerpt.blocks.append((is_row, self._heading(index), self.text[spans[0][0] : spans[-1][1]], spans))
            marks = self._mark_offsets[_last(self._mark_offsets, start) : _last(self._mark_offsets, end - 1) + 1]
            excerpt.places.extend((offset, self.place(offset)) for offset in marks)
        return excerpt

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
