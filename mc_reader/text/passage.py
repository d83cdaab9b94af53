"""Text as a network reads it, with the parts of it in which an answer may lie."""

from bisect import bisect_right
from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple


class Part(NamedTuple):
    """`passage.text[start:end]` is a copy of the source's text from `origin` on."""

    start: int
    end: int
    origin: int


@dataclass(frozen=True, slots=True)
class Passage:
    """An answer lies inside one of `parts`, which are in order. The rest of `text` is context, such as headings."""

    text: str
    parts: tuple[Part, ...]

    @classmethod
    def whole(cls, text: str) -> "Passage":
        return cls(text, (Part(0, len(text), 0),))

    def part_at(self, place: int) -> Part:
        """The part that holds this character."""
        return self.parts[bisect_right(self.parts, place, key=attrgetter("start")) - 1]
