"""Stretches of text with their places on a page, in points from the left and downwards."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from operator import attrgetter

from mc_reader.documents.typography import BULLET, NUMBERING

WIDEST_SPACE = 0.8
"""In ems. A wider gap parts two cells or columns."""
NARROWEST_SPACE = 0.15
_AFTER_SENTENCE = 1.5
_AFTER_MARKER = 4.0
_MARKER = re.compile(f"o|{NUMBERING.pattern}")
_LEADER = re.compile(r"[.\u2026\u00b7] ?(?:[.\u2026\u00b7] ?){4,}")  # `re` is quick to find a first character.


@dataclass(slots=True, kw_only=True)
class Piece:
    """Text on one line, with no wide gap in it."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    page: int
    order: int = 0
    """Counts the pieces of a page as they are drawn."""
    bold: bool = False
    fixed_width: bool = False
    apart: bool = False
    """Whether the gap before it is known not to be a space."""

    def extend(self, other: "Piece", spaced: bool) -> None:
        if len(other.text) > len(self.text):
            self.baseline, self.size = other.baseline, other.size
        if any(map(str.isalnum, other.text)):
            alone = not any(map(str.isalnum, self.text))
            self.bold = other.bold and (self.bold or alone)
            self.fixed_width = other.fixed_width and (self.fixed_width or alone)
        self.text += " " * spaced + other.text
        self.left, self.right = min(self.left, other.left), max(self.right, other.right)

    def reaches(self, other: "Piece", in_list: bool = False) -> bool:
        """Whether the gap to `other`, further on the line, is no more than a space or a list's indent."""
        gap = max(other.left - self.right, self.left - other.right) / max(self.size, other.size)
        if gap > _AFTER_MARKER:
            return False
        if gap <= (NARROWEST_SPACE if other.apart else WIDEST_SPACE):
            return True
        if len(self.text) < 10 and (BULLET.fullmatch(self.text) or (in_list and _MARKER.fullmatch(self.text))):
            return in_list or not other.text[0].isdigit()
        return (
            not other.apart
            and gap <= _AFTER_SENTENCE
            and self.text[-1] in ".,;?!"
            and " " in self.text
            and other.text[0].isalpha()
        )

    @property
    def has_leader(self) -> bool:
        """As in a table of contents."""
        return _LEADER.search(self.text) is not None

    @property
    def without_leader(self) -> str:
        return _LEADER.sub(" … ", self.text)


type Line = list[Piece]
"""Pieces on one baseline, from left to right."""


@dataclass(slots=True, kw_only=True)
class Page:
    number: int
    height: float
    pieces: list[Piece] = field(default_factory=list)
    asides: list[Piece] = field(default_factory=list)
    """Text outside the flow: a running header where it first appears, a watermark, a label on its side."""
    has_image: bool = False
    """Looked for only on pages with little text."""

    @property
    def is_picture(self) -> bool:
        return self.has_image and sum(len(piece.text) for piece in self.pieces) < 10


def lines_of(pieces: Iterable[Piece]) -> list[Line]:
    lines: list[Line] = []
    for piece in sorted(pieces, key=attrgetter("baseline")):
        if lines and piece.baseline - lines[-1][0].baseline <= 0.4 * min(piece.size, lines[-1][0].size):
            lines[-1].append(piece)
        else:
            lines.append([piece])
    for line in lines:
        line.sort(key=attrgetter("left"))
    return lines


def closed_up(line: Line, wholly: bool = False) -> Line:
    """Joins neighbours that were drawn apart, such as a sentence and the value filled into it."""
    closed = line[:1]
    for piece in line[1:]:
        last = closed[-1]
        if wholly or last.reaches(piece, in_list=len(line) == 2):
            closed[-1] = replace(last)
            closed[-1].extend(piece, abs(piece.left - last.right) > NARROWEST_SPACE * piece.size)
        else:
            closed.append(piece)
    return closed
