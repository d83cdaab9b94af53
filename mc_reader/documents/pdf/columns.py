"""Parts a page into its columns, in reading order."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import accumulate, groupby, islice, pairwise
from operator import attrgetter

from mc_reader.documents.pdf.pieces import Line, Piece, closed_up, lines_of

_DEEPEST = 6
_GUTTERS_TRIED = 6
_NARROWEST = 6  # In ems.
_TALLEST_ROW = 4  # In lines.


def columns(pieces: list[Piece], depth: int = 0) -> list[list[Line]]:
    """Text that spans the columns, above or below them, is a column of its own."""
    lines = lines_of(pieces)
    splits: list[tuple[int, int, float]] = []
    for gutter in _gutters(pieces) if depth < _DEEPEST else ():
        splits += _splits(lines, gutter)
        if any(end - start > 0.7 * len(lines) for start, end, _ in splits):
            break
    if not splits:
        return [list(map(closed_up, lines))] if lines else []
    start, end, gutter = max(splits, key=lambda split: (split[1] - split[0], -split[2]))
    above, below = ([piece for line in part for piece in line] for part in (lines[:start], lines[end:]))
    return [column for part in (above, *_sides(lines[start:end], gutter), below) for column in columns(part, depth + 1)]


def _gutters(pieces: list[Piece]) -> list[float]:
    """Just left of where several lines start."""
    margin = min((piece.left for piece in pieces), default=0.0)
    starts = Counter(round(piece.left) for piece in pieces if piece.left - margin > _NARROWEST * piece.size)
    return sorted(start - 2.0 for start, count in starts.most_common(_GUTTERS_TRIED) if count > 1)


def _splits(lines: list[Line], gutter: float) -> list[tuple[int, int, float]]:
    splits, start = [], 0
    for crossed, run in groupby(lines, partial(_crosses, gutter)):
        end = start + len(list(run))
        if not crossed and end - start > 1 and not _is_table(lines[start:end]):
            found = list(_drawn_as_columns(lines, start, end, gutter))
            if not found and _are_columns(*_sides(lines[start:end], gutter)):
                found = [(start, end)]
            splits += [(first, last, gutter) for first, last in found]
        start = end
    return splits


def _crosses(gutter: float, line: Line) -> bool:
    for piece in line:
        if piece.right > gutter:
            return piece.left < gutter
    return False


def _is_table(lines: list[Line]) -> bool:
    """Plainly so: many short pieces on each line."""
    count = sum(map(len, lines))
    return count > 4.5 * len(lines) and sum(len(piece.text) for line in lines for piece in line) < 20 * count


def _drawn_as_columns(lines: list[Line], start: int, end: int, gutter: float) -> Iterator[tuple[int, int]]:
    """Cuts the lines into bands that were drawn one after the other. Columns are one band, and a table is many."""
    latest = list(accumulate((max(piece.order for piece in line) for line in lines[start:end]), max))
    earliest = list(accumulate((min(piece.order for piece in line) for line in reversed(lines[start:end])), min))[::-1]
    cuts = [start + index for index in range(1, end - start) if latest[index - 1] < earliest[index]]
    bands = [(*band, *_sides(lines[slice(*band)], gutter)) for band in pairwise([start, *cuts, end])]
    for index, (first, _, left, right) in enumerate(bands):
        if not (left and right):
            continue
        edge = min(right, key=attrgetter("left"))
        near = bands[max(index - 2, 0) : index] + bands[index + 1 : index + 3]
        is_row = any(
            band[2] and piece.left < edge.right and edge.left < piece.right for band in near for piece in band[3]
        )
        is_prose = all(len(side) > _TALLEST_ROW and _runs_on(lines_of(side)) for side in (left, right))
        if (is_prose or not is_row) and _are_columns(left, right):
            # The right column may run on below the left one.
            yield first, next((band[0] for band in islice(bands, index + 1, None) if band[2]), end)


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
    if len(left_lines) < 2 or len(right_lines) < 2:
        return False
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
