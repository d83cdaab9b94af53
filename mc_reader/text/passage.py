"""Text as a network reads it, with the parts of it in which an answer may lie."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple


class Part(NamedTuple):
    """`passage.text[start:end]` is a copy of the source's text from `origin` on."""

    start: int
    end: int
    origin: int

    def holds(self, start: int, end: int) -> bool:
        """Whether this stretch of the source's text lies inside it."""
        return self.origin <= start and end <= self.origin + self.end - self.start


@dataclass(frozen=True, slots=True)
class Passage:
    """An answer lies inside one of `parts`, which are in order. The rest of `text` is context, such as headings."""

    text: str
    parts: tuple[Part, ...]

    @classmethod
    def whole(cls, text: str) -> "Passage":
        return cls(text, (Part(0, len(text), 0),))

    @property
    def offset(self) -> int:
        """Where `text` starts in the source, if that holds all of it."""
        return self.parts[0].origin - self.parts[0].start

    def part_at(self, place: int) -> Part:
        """The part that holds this character."""
        return self.parts[bisect_right(self.parts, place, key=attrgetter("start")) - 1]

    @property
    def body(self) -> int:
        """Where the text after the headings begins. They stand first, and a line break outside all parts ends them."""
        gaps = zip((0, *(part.end for part in self.parts)), (part.start for part in self.parts), strict=False)
        return max(self.text.rfind("\n", start, end) for start, end in gaps) + 1

    def excerpt(self, stretches: Iterable[tuple[int, int]]) -> "Passage":
        """Only these stretches of the text. Those that touch become one, so that an answer may run through both."""
        merged: list[list[int]] = []
        for start, end in sorted(stretches):
            if merged and start <= merged[-1][1]:
                merged[-1][1] = max(merged[-1][1], end)
            elif start < end:
                merged.append([start, end])
        text, parts = "", []
        for start, end in merged:
            index, shift = bisect_right(self.parts, start, key=attrgetter("end")), len(text) - start
            while index < len(self.parts) and (part := self.parts[index]).start < end:
                first, stop = max(part.start, start), min(part.end, end)
                parts.append(Part(first + shift, stop + shift, part.origin + first - part.start))
                index += 1
            text += self.text[start:end]
        return Passage(text, tuple(parts))
