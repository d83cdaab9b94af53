"""Excel to blocks: each sheet's name as a heading, then its tables and text boxes."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import pairwise

from mc_reader.documents.blocks import Block, Notice, tidy
from mc_reader.documents.office.drawings import shape_blocks
from mc_reader.documents.office.package import Package
from mc_reader.documents.office.sheets import Sheet, SheetRow, Workbook
from mc_reader.documents.tables import Cell, Row, table_blocks
from mc_reader.documents.typography import unwrapped

_WIDEST = 1000  # The most columns that a `Cell` spans.


def blocks(content: bytes) -> Iterator[Block | Notice]:
    package = Package(content)
    for sheet in Workbook(package).sheets():
        name = f"sheet {tidy(sheet.name)}"
        if sheet.hidden:
            yield Notice(f"{name} is hidden, and left out")
            continue
        rows = list(_shown_rows(sheet))
        if sum(len(row.cells) for row in rows) < sum(len(row.cells) for row in sheet.filled):
            yield Notice(f"the hidden rows and columns of {name} are left out")
        if sheet.uncalculated:
            yield Notice(f"{name} has formulas with no saved result; open the file in Excel and save it")
        if package.linked(sheet.part, "comments"):
            yield Notice(f"the comments on {name} are left out")
        shapes = enumerate(package.linked_elements(sheet.part, "drawing", {"sp"}), 1)
        boxes = [block for number, shape in shapes for block in shape_blocks(shape, number)]
        if rows or boxes:
            yield Block(text=tidy(sheet.name), number=1, role="heading", level=1, unit=f"{name}, row")
        for table in _tables(rows):
            yield from table_blocks(_table_rows(table, sheet), f"{name}, row")
        for block in boxes:
            block.unit = f"{name}, text box"
            yield block


def _shown_rows(sheet: Sheet) -> Iterator[SheetRow]:
    for row in sheet.filled:
        if not sheet.hidden_columns.isdisjoint(row.cells):
            row = row._replace(cells={at: text for at, text in row.cells.items() if at not in sheet.hidden_columns})
        if row.cells and row.number not in sheet.hidden_rows:
            yield row


def _tables(rows: list[SheetRow]) -> Iterator[list[SheetRow]]:
    """People also leave empty rows inside a table, so one ends only where a new header follows."""
    start, wide = 0, [index for index, row in enumerate(rows) if len(row.cells) > 1]
    for place, (last, index) in enumerate(pairwise(wide), 2):
        above, row, below = rows[last], rows[index], rows[wide[min(place, len(wide) - 1)]]
        is_header = (row.bold and not below.bold) or (above.has_figures and below.has_figures)
        is_header = is_header and len(row.cells) >= len(below.cells) - 1
        if is_header and not row.has_figures and row.number - above.number > index - last:
            cut = next(at for at in range(last + 1, index + 1) if rows[at].number > rows[at - 1].number + 1)
            yield rows[start:cut]
            start = cut
    yield rows[start:]


def _table_rows(table: list[SheetRow], sheet: Sheet) -> Iterator[Row]:
    """Empty rows and columns do not count, also where merged cells run over them."""
    columns = sorted({column for row in table for column in row.cells})
    numbers = [row.number for row in table]
    top = [row for row in table if len(row.cells) > 1][:2]
    header = top[0] if len(top) == 2 and top[0].bold and not top[1].bold else None
    reaching: dict[int, tuple[int, int]] = {}  # By column: the last row and the width of cells merged downwards.
    for index, row in enumerate(table):
        reaching = {place: above for place, above in reaching.items() if above[0] >= row.number}
        own = {bisect_left(columns, column): column for column in row.cells}
        cells: list[Cell] = []
        done = 0
        for place in sorted({*own, *reaching}):
            if place < done:  # Excel may keep what a merged cell covers, but does not show it.
                continue
            cells += [Cell("", min(place - start, _WIDEST)) for start in range(done, place, _WIDEST)]
            if place in reaching:
                done = place + reaching[place][1]
                continue
            text, corner = row.cells[own[place]], (row.number, own[place])
            last_row, last_column = sheet.merged.get(corner, corner)
            width = min(max(bisect_right(columns, last_column) - place, 1), _WIDEST)
            text = "\n".join(unwrapped(text)) if "\n" in text else text
            cells.append(Cell(text, width, bisect_right(numbers, last_row) - index))
            if last_row > row.number and len(reaching) < _WIDEST:
                reaching[place] = (last_row, width)
            done = place + width
        yield Row(cells=cells, number=row.number, header=row is header)
