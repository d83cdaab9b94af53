"""Groups a column's lines into paragraphs."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from mc_reader.documents.lines import ends_sentence, runs_on
from mc_reader.documents.pdf.pieces import Line, Piece, closed_up
from mc_reader.documents.typography import BULLET, NUMBERING, is_filled_field

_FAR_APART = 2.5  # In ems. Such pieces of one line are separate texts, such as an address and a date.
_NARROWEST_PROSE = 16
_AMOUNT = re.compile(r"(?:[A-Z]{3} ?|\W{1,3})?\d[\d,. ]*+(?:[A-Z]{3}|\W{1,2})?")
_DISPLAY_SIZE = 28  # Titles are broken wherever it looks best.


@dataclass(slots=True, kw_only=True)
class Paragraph:
    lines: list[Piece]
    opens_column: bool = False
    fills_last_line: bool = False
    is_aside: bool = False

    @property
    def size(self) -> float:
        return round(self.lines[0].size, 1)


def paragraphs(lines: list[Line], column: list[Line], opens_column: bool) -> Iterator[Paragraph]:
    margin = max(line[-1].right for line in column)
    prose = sorted(line[-1].right - line[0].left for line in column if _is_prose(line[0].text))
    shortest = 0.6 * prose[len(prose) // 2] if len(prose) > 2 else math.inf
    pieces = [piece for line in lines for piece in _texts(line)]
    steps = Counter(round(_step(*pair), 1) for pair in pairwise(pieces) if pair[1].text[0].islower())
    usual = min(max(max(steps, key=steps.__getitem__, default=1.3), 1.0), 2.6)
    current = Paragraph(lines=pieces[:1], opens_column=opens_column)
    for last, piece in pairwise(pieces):
        # A quotation or a box has a margin of its own, which the lines so far show.
        edge = margin if len(current.lines) < 2 else max(piece.right, *(each.right for each in current.lines[-3:]))
        slack = 1.5 if piece.text[0].islower() and not ends_sentence(last.text) else 1.25
        if 0.5 < _step(last, piece) <= slack * usual and carries_on(
            current, piece, _is_full(last, piece, edge, shortest)
        ):
            current.lines.append(piece)
        else:
            yield current
            current = Paragraph(lines=[piece])
    current.fills_last_line = _is_full(pieces[-1], pieces[-1], margin, shortest)
    yield current


def carries_on(paragraph: Paragraph, piece: Piece, after_full_line: bool) -> bool:
    last = paragraph.lines[-1]
    if abs(piece.size - last.size) > 0.12 * last.size or last.has_leader or BULLET.match(piece.text):
        return False
    if last.fixed_width and piece.fixed_width and not after_full_line:
        return len(paragraph.lines) == 1 or paragraph.lines[-2].fixed_width
    ended = ends_sentence(last.text)
    if NUMBERING.match(piece.text) and (
        ended or not after_full_line or re.search(r"(?:;|; and|; or)$", last.text[-6:])
    ):
        return False
    if not ended and (piece.text[0].islower() or re.search(r"\w-$", last.text[-2:])):
        return after_full_line or (not (last.bold and not piece.bold) and (last.text[-1] == "-" or " " in last.text))
    if last.bold != piece.bold and (len(paragraph.lines) == 1 or ended) and not (after_full_line and piece.bold):
        return False
    if is_filled_field(piece.text) and (ended or is_filled_field(paragraph.lines[0].text)):
        return False
    if (
        len(paragraph.lines) > 1
        and piece.baseline > last.baseline
        and piece.left - last.left > 0.7 * piece.size
        and abs(piece.right - last.right + piece.left - last.left) > 2
    ):
        return False  # It is indented, and not because it is centred.
    if ended:
        return after_full_line
    if piece.size >= _DISPLAY_SIZE or runs_on(last.text, piece.text, width=0):
        return True
    return after_full_line or (
        _is_prose(last.text) and not is_filled_field(last.text) and re.search(r"[a-z\d][.,;]", piece.text) is not None
    )


def _texts(line: Line) -> Iterator[Piece]:
    start = 0
    for index, (last, piece) in enumerate(pairwise(line), 1):
        is_label = last.text.endswith(":") or last.has_leader or (index == 1 and len(last.text) < 5)
        is_label = is_label or (len(line) == 2 and _AMOUNT.fullmatch(piece.text) is not None)
        is_far = piece.left - last.right > _FAR_APART * piece.size and not (is_label or piece.text[0].islower())
        if is_far or (start < index - 1 and piece.text.endswith(":")):
            yield from closed_up(line[start:index], wholly=True)
            start = index
    yield from closed_up(line[start:], wholly=True)


def _step(last: Piece, piece: Piece) -> float:
    return (piece.baseline - last.baseline) / max(last.size, piece.size)


def _is_full(line: Piece, following: Piece, margin: float, shortest: float) -> bool:
    """Whether the next line's first word would not have fitted. The longest line of an address is not full."""
    word = following.text.partition(" ")[0]
    width = (following.right - following.left) * (len(word) + 1) / len(following.text)
    is_long = line.right - line.left >= min(shortest, _NARROWEST_PROSE * line.size) or _is_prose(line.text) or line.bold
    return is_long and line.right + width + 1.5 * line.size > margin


def _is_prose(text: str) -> bool:
    words = text.split()
    return len(words) >= 4 and 2 * sum(word[0].islower() for word in words) >= len(words)
