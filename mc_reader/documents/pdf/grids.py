"""Finds a column's tables: runs of lines whose gaps lie under one another."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from math import inf
from operator import attrgetter, itemgetter

from mc_reader.documents.pdf.pieces import Line, Piece, closed_up

_WIDEST_ROW_GAP = 3.6  # In ems, between baselines.
_WRAPPED = 1.55
_MOST_COLUMNS = 200
_HEADER_LINES = 3
type Stretch = tuple[float, float]
_RIGHT = itemgetter(1)


@dataclass(slots=True, kw_only=True)
class Grid:
    rows: list[dict[int, list[Piece]]]
    """For each row, the lines of each cell, by column."""
    columns: list[Stretch]


def grids_and_lines(lines: list[Line]) -> Iterator[Grid | list[Line]]:
    done = index = 0
    while index < len(lines):
        if not 1 < len(lines[index]) <= _MOST_COLUMNS or _is_contents(lines[index]):
            index += 1
            continue
        start, end, columns = _extent(lines, index, done)
        columns = _under_their_headers(lines[start:end], _below_headers(lines[start:end], columns))
        rows = _rows(lines[start:end], columns)
        if sum(len(row) > 1 for row in rows) > 1 or (len(rows) == 1 < end - start):
            if done < start:
                yield lines[done:start]
            yield Grid(rows=rows, columns=columns)
            done = end
        index = max(end, index + 1)
    if done < len(lines):
        yield lines[done:]


def _extent(lines: list[Line], index: int, earliest: int) -> tuple[int, int, list[Stretch]]:
    columns = _widened([], lines[index]) or [(lines[index][0].left, lines[index][-1].right)]
    end, last_wide, settled = index + 1, index, columns
    while end < len(lines) and _gap(lines[end - 1], lines[end]) <= _WIDEST_ROW_GAP:
        line = lines[end]
        if len(line) == 1 and _gap(lines[end - 1], line) > _WRAPPED and _is_heading(line[0], lines[index][0]):
            break
        if _is_contents(line) or (widened := _widened(columns, line)) is None:
            break
        columns, end = widened, end + 1
        if len(line) > 1 or (end - 2 == last_wide and _is_in_cell(line, lines[end - 2], columns)):
            last_wide, settled = end - 1, columns
    start = index  # A cell that is centred in its row starts above the others.
    while start > earliest and len(lines[start - 1]) == 1 and _starts_cell(lines[start - 1], lines[start], settled):
        start -= 1
    return start, last_wide + 1, settled


def _below_headers(lines: list[Line], columns: list[Stretch]) -> list[Stretch]:
    """A header that spans several columns must not make them one."""
    body = _merged([(piece.left, piece.right) for line in lines[_HEADER_LINES:] for piece in line])
    if sum(len(line) > len(columns) for line in lines[_HEADER_LINES:]) < 2 or len(body) <= len(columns):
        return columns
    return _merged(
        body + [(left, right) for left, right in columns if not any(a < right and left < b for a, b in body)]
    )


def _under_their_headers(lines: list[Line], columns: list[Stretch]) -> list[Stretch]:
    """A centred header need not lie above any of its column's short values."""
    body = lines.index(max(lines[:_HEADER_LINES], key=len)) + 1
    named = {_column(piece, columns) for line in lines[:body] for piece in line}
    if len(named) == len(columns):
        return columns
    filled = {_column(piece, columns) for line in lines[body:] for piece in line}
    bridges = []
    for index in sorted(named - filled):
        left, right = columns[index]
        if beside := [columns[other] for other in (index - 1, index + 1) if other in filled - named]:
            nearest = min(beside, key=lambda other: max(other[0] - right, left - other[1]))
            bridges.append((min(left, nearest[0]), max(right, nearest[1])))
            named.add(columns.index(nearest))
    return _merged(columns + bridges)


def _merged(stretches: list[Stretch]) -> list[Stretch]:
    merged: list[Stretch] = []
    edge = -inf
    for left, right in sorted(stretches):
        if left >= edge + 1:
            merged.append((left, edge := right))
        elif right > edge:
            merged[-1] = (merged[-1][0], edge := right)
    return merged


def _gap(above: Line, below: Line) -> float:
    return (below[0].baseline - above[0].baseline) / max(above[0].size, below[0].size)


def _is_contents(line: Line) -> bool:
    return any(piece.has_leader for piece in line)


def _is_heading(piece: Piece, beside: Piece) -> bool:
    return piece.size > 1.1 * beside.size


def _is_in_cell(line: Line, above: Line, columns: list[Stretch]) -> bool:
    in_first = _column(line[0], columns) == 0
    return _gap(above, line) <= (1.0 if in_first and not line[0].text[0].islower() else _WRAPPED)


def _starts_cell(line: Line, below: Line, columns: list[Stretch]) -> bool:
    fits = len(_widened(columns, line) or ()) == len(columns)
    return fits and _gap(line, below) <= (_WRAPPED if _column(line[0], columns) else 1.0)


def _widened(columns: list[Stretch], line: Line) -> list[Stretch] | None:
    """The columns with the line's pieces added, or `None` if that closes too many of the gaps between them."""
    merged = _merged([*columns, *((piece.left, piece.right) for piece in line)])
    lost = merged != columns and len(columns) > len({bisect_right(merged, (left, inf)) for left, _ in columns})
    crowded = sum(
        before == own and piece.left - last.right > 0.5 * piece.size
        for (before, last), (own, piece) in pairwise([(_column(piece, merged), piece) for piece in line])
    )
    return None if lost or 2 * crowded >= len(line) > 1 or len(merged) > _MOST_COLUMNS else merged


def _column(piece: Piece, columns: list[Stretch]) -> int:
    """The first that it overlaps."""
    return bisect_right(columns, piece.left, 0, len(columns) - 1, key=_RIGHT)


def _unless_drawn_by_column(cells: list[tuple[list[Piece], int]], height: int) -> Iterator[tuple[list[Piece], int]]:
    """Such a column looks like one cell, but there are more like it, or a row starts beside each of its lines."""
    all_tall = sum(len(cell) >= max(0.6 * height, 3) for cell, _ in cells) > 1
    tops = {round(cell[0].baseline) + shift for cell, _ in cells for shift in (-1, 0, 1)}
    for cell, column in cells:
        if all_tall or (len(cell) > 2 and all(round(piece.baseline) in tops for piece in cell)):
            yield from (([piece], column) for piece in cell)
        else:
            yield cell, column


def _rows(lines: list[Line], columns: list[Stretch]) -> list[dict[int, list[Piece]]]:
    """Programs draw a cell's lines one after the other, which tells a wrapped cell from two rows."""
    placed: list[tuple[Piece, int]] = []
    for line in lines:
        by_column: dict[int, Piece] = {}
        for piece in line:
            last = by_column.get(column := _column(piece, columns))
            by_column[column] = closed_up([last, piece], wholly=True)[0] if last else piece
        placed += zip(by_column.values(), by_column, strict=True)
    placed.sort(key=lambda pair: pair[0].order)
    cells: list[tuple[list[Piece], int]] = []
    for piece, column in placed:
        if cells and cells[-1][1] == column and 0 < _gap(cells[-1][0][-1:], [piece]) <= _WRAPPED:
            cells[-1][0].append(piece)
        else:
            cells.append(([piece], column))
    cells = list(_unless_drawn_by_column(cells, len(lines)))
    rows: list[dict[int, list[Piece]]] = []
    bottom = 0.0
    for cell, column in sorted(cells, key=lambda pair: (round(pair[0][0].baseline), pair[1])):
        drop = (cell[0].baseline - bottom) / cell[0].size
        wraps = rows and column in rows[-1] and column > 0 and drop <= _WRAPPED and cell[0].text[0].islower()
        if not rows or (drop > 0.75 and not wraps):
            rows.append({})
        rows[-1].setdefault(column, []).extend(cell)
        bottom = max(bottom, cell[-1].baseline) if len(rows[-1]) > 1 else cell[-1].baseline
    for cell in (cell for row in rows for cell in row.values() if len(cell) > 1):
        cell.sort(key=attrgetter("baseline"))
    return rows
