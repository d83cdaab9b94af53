"""Parts a page into its columns, in reading order."""

from collections import Counter
from itertools import groupby, pairwise
from operator import attrgetter

from mc_reader.documents.pdf.pieces import Line, Piece, closed_up, lines_of

_DEEPEST = 6
_GUTTERS_TRIED = 6
_NARROWEST = 6  # In ems.


def columns(pieces: list[Piece], depth: int = 0) -> list[list[Line]]:
    """Text that spans the columns, above or below them, is a column of its own."""
    lines = lines_of(pieces)
    splits = [split for gutter in _gutters(pieces) for split in _splits(lines, gutter)] if depth < _DEEPEST else []
    if not splits:
        return [list(map(closed_up, lines))] if lines else []
    start, end, gutter = max(splits, key=lambda split: (split[1] - split[0], -split[2]))
    above, below = ([piece for line in part for piece in line] for part in (lines[:start], lines[end:]))
    return [column for part in (above, *_sides(lines[start:end], gutter), below) for column in columns(part, depth + 1)]


def _gutters(pieces: list[Piece]) -> list[float]:
    """Just left of where several lines start."""
    margin = min((piece.left for piece in pieces), default=0.0)
    starts = Counter(round(piece.left) for piece in pieces if piece.left - margin > _NARROWEST * piece.size)
    return [start - 2.0 for start, count in starts.most_common(_GUTTERS_TRIED) if count > 1]


def _splits(lines: list[Line], gutter: float) -> list[tuple[int, int, float]]:
    splits, start = [], 0
    for crossed, run in groupby(lines, lambda line: any(piece.left < gutter < piece.right for piece in line)):
        end = start + len(list(run))
        if not crossed and end - start > 1:
            # The short last line of a paragraph that spans the page is not part of the columns below it.
            first = start + (start > 0 and _ends_what_is_above(*lines[start - 1 : start + 2], gutter))
            if _are_columns(*_sides(lines[first:end], gutter)):
                splits.append((first, end, gutter))
        start = end
    return splits


def _ends_what_is_above(above: Line, line: Line, below: Line, gutter: float) -> bool:
    return (
        line[-1].left < gutter and 1.2 * (line[0].baseline - above[0].baseline) < below[0].baseline - line[0].baseline
    )


def _sides(lines: list[Line], gutter: float) -> tuple[list[Piece], list[Piece]]:
    pieces = [piece for line in lines for piece in line]
    return [piece for piece in pieces if piece.left < gutter], [piece for piece in pieces if piece.left >= gutter]


def _are_columns(left: list[Piece], right: list[Piece]) -> bool:
    """Or are they the two sides of a table? Most programs draw a table by rows, and columns one after the other."""
    if len(left) < 2 or len(right) < 2:
        return False
    on_left = set(map(id, left))
    drawn = [id(piece) in on_left for piece in sorted(left + right, key=attrgetter("order"))]
    switches = sum(this != following for this, following in pairwise(drawn))
    left_lines, right_lines = lines_of(left), lines_of(right)
    if _runs_on(left_lines) and _runs_on(right_lines):
        shorter = min(len(left_lines), len(right_lines))
        return switches <= 1 + shorter // 4 or (shorter > 2 and switches >= 1.6 * shorter)
    if switches > 1 + min(len(left_lines), len(right_lines)) // 8:
        return False
    level = len(left_lines) + len(right_lines) - len(lines_of(left + right))
    if level < 0.8 * max(len(left_lines), len(right_lines)):
        return level > 0 or min(len(left_lines), len(right_lines)) > 3
    # Line for line: two addresses, or a table that was drawn by columns.
    keys = sum(line[-1].text.endswith(":") for line in left_lines)
    values = sum(len(line) > 1 or not line[0].text[0].isalpha() for line in right_lines)
    return 2 * max(keys, values, sum(len(line) > 1 for line in left_lines)) <= level


def _runs_on(lines: list[Line]) -> bool:
    """Whether it is prose: lines of several words, many of which carry on a sentence."""
    worded = [line for line in lines if line[0].text.count(" ") >= 2]
    return 2 * len(worded) > len(lines) and 3 * sum(line[0].text[0].islower() for line in worded) >= len(worded)
