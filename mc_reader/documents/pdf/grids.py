"""Finds a column's tables: runs of lines whose gaps lie under one another."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from operator import attrgetter

from mc_reader.documents.pdf.pieces import Line, Piece, closed_up

_WIDEST_ROW_GAP = 3.6  # In ems, between baselines.
_WRAPPED = 1.55
_MOST_COLUMNS = 200
Stretch = tuple[float, float]


@dataclass(slots=True, kw_only=True)
class Grid:
    rows: list[dict[int, list[Piece]]]
    """For each row, the lines of each cell, by column."""
    columns: list[Stretch]


def grids_and_lines(lines: list[Line]) -> Iterator[Grid | list[Line]]:
    done = index = 0
    while index < len(lines):
        if not 1 < len(lines[index]) <= _MOST_COLUMNS:
            index += 1
            continue
        start, end, columns = _extent(lines, index, done)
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
        if (widened := _widened(columns, line)) is None:
            break
        columns, end = widened, end + 1
        if len(line) > 1 or (end - 2 == last_wide and _is_in_cell(line, lines[end - 2], columns)):
            last_wide, settled = end - 1, columns
    start = index  # A cell that is centred in its row starts above the others.
    while start > earliest and len(lines[start - 1]) == 1 and _starts_cell(lines[start - 1], lines[start], settled):
        start -= 1
    return start, last_wide + 1, settled


def _gap(above: Line, below: Line) -> float:
    return (below[0].baseline - above[0].baseline) / max(above[0].size, below[0].size)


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
    merged: list[Stretch] = []
    for left, right in sorted([*columns, *((piece.left, piece.right) for piece in line)]):
        if merged and left < merged[-1][1] + 1:
            merged[-1] = (merged[-1][0], max(merged[-1][1], right))
        else:
            merged.append((left, right))
    lost = len(columns) - len({bisect_right(merged, (left, float("inf"))) for left, _ in columns})
    crowded = len(line) - len({_column(piece, merged) for piece in line})
    return None if lost or 2 * crowded >= len(line) > 1 or len(merged) > _MOST_COLUMNS else merged


def _column(piece: Piece, columns: list[Stretch]) -> int:
    return max(bisect_right(columns, (piece.left, float("inf"))) - 1, 0)


def _rows(lines: list[Line], columns: list[Stretch]) -> list[dict[int, list[Piece]]]:
    """Programs draw a cell's lines one after the other, which tells a wrapped cell from two rows."""
    placed: list[tuple[Piece, int]] = []
    for line in lines:
        by_column: dict[int, Line] = {}
        for piece in line:
            by_column.setdefault(_column(piece, columns), []).append(piece)
        placed += [(closed_up(pieces, wholly=True)[0], column) for column, pieces in by_column.items()]
    placed.sort(key=lambda pair: pair[0].order)
    cells: list[tuple[list[Piece], int]] = []
    for piece, column in placed:
        if cells and cells[-1][1] == column and 0 < _gap(cells[-1][0][-1:], [piece]) <= _WRAPPED:
            cells[-1][0].append(piece)
        else:
            cells.append(([piece], column))
    if sum(len(cell) >= max(len(lines) - 1, 3) for cell, _ in cells) > 1:  # It was drawn by columns.
        cells = [([piece], column) for piece, column in placed]
    rows: list[dict[int, list[Piece]]] = []
    bottom = 0.0
    for cell, column in sorted(cells, key=lambda pair: (round(pair[0][0].baseline), pair[1])):
        drop = (cell[0].baseline - bottom) / cell[0].size
        wraps = rows and column in rows[-1] and column > 0 and drop <= _WRAPPED and cell[0].text[0].islower()
        if not rows or (drop > 0.75 and not wraps):
            rows.append({})
        rows[-1].setdefault(column, []).extend(cell)
        bottom = max(bottom, cell[-1].baseline) if len(rows[-1]) > 1 else cell[-1].baseline
    for cell in (cell for row in rows for cell in row.values()):
        cell.sort(key=attrgetter("baseline"))
    return rows
