"""The rows of a table, from any kind of file, to blocks whose cells know their headers."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, pairwise
from operator import itemgetter

from mc_reader.documents.blocks import Block, Role, Span, tidy

_HEADER_WITHIN_ROWS = 30
_GROUPS_WITHIN_ROWS = 6
_WIDEST_SPAN = 1000  # As in HTML.
_LONGEST_REPEATED = 200
_MOST_REPEATED = 20
"""A cell that spans rows is repeated in each. One past these two limits stands only in its first row."""
_LONGEST_HEADER = 120
_VALUE = re.compile(r"\W{0,3}\d[\d\W]*+(?:[^\W\d]{1,3}\W?)?|\S+@\S+")
_PERIOD = re.compile(r"(?:19|20)\d\d(?:[-/\u2013]\d\d(?:\d\d)?)?|\d\d?[-/.](?:19|20)\d\d")
_DATE = re.compile(r"\d{1,4}([-/.])\d\d?\1\d{1,4}")


@dataclass(slots=True)
class Cell:
    text: str
    """A line break in it parts two paragraphs or list items, which no answer crosses."""
    columns: int = 1
    rows: int = 1
    """How many columns and rows the cell spans. The cells that it covers are not given, as in HTML."""
    header: bool = False
    start: int = 0
    """Where the cell is in its row's `text`, if that is given."""


@dataclass(slots=True, kw_only=True)
class Row:
    cells: Sequence[Cell | str]
    number: int
    header: bool = False
    """Whether the file marks it as a header row. In a table with no such mark, the header is found by its looks."""
    text: str | None = None
    """The row as typed, for kinds whose text is kept as it is."""


@dataclass(slots=True)
class _Placed:
    """A row's cells that hold text, each with its column, and those of earlier rows that reach down into it."""

    row: Row
    cells: list[tuple[int, Cell]]

    @property
    def texts(self) -> list[str]:
        return [cell.text for _, cell in self.cells]

    @property
    def marked(self) -> bool:
        return self.row.header or all(cell.header for _, cell in self.cells)


def table_blocks(rows: Iterable[Row], unit: str = "") -> Iterator[Block]:
    """A block for each row that is not empty. Rows are streamed, so a table may have any length."""
    placed = _placed(rows)
    top = list(islice(placed, _HEADER_WITHIN_ROWS))
    width = max((len(row.cells) for row in top), default=0)
    for upper, lower in pairwise(top[:_GROUPS_WITHIN_ROWS]):
        _spread_groups(upper, lower)
    titles = next((index for index, row in enumerate(top) if not _is_title(row, width)), 0)
    headers = _header_count(top[titles:], width)
    labels = _labels(top[titles : titles + headers])
    header_texts = [row.texts for row in top[titles : titles + headers]]
    for index, row in enumerate(chain(top, placed)):
        if index < titles:
            yield _block(row, "caption" if len(row.cells) == 1 else "row", {}, unit)
        elif index < titles + headers or row.texts in header_texts:
            yield _block(row, "header row", {}, unit)
        elif len(row.cells) == 1 < width and (row.marked or row.cells[0][1].columns >= width):
            yield _block(row, "caption", {}, unit, level=1)
        else:
            yield _block(row, "row", labels, unit)


def _placed(rows: Iterable[Row]) -> Iterator[_Placed]:
    reaching: dict[int, tuple[int, Cell]] = {}  # By column: a cell above, and the index of the row that it ends before.
    for index, row in enumerate(rows):
        if not row.cells:
            continue
        if reaching:
            reaching = {column: above for column, above in reaching.items() if above[0] > index}
        repeated = [(column, cell) for column, (_, cell) in reaching.items() if 0 < len(cell.text) <= _LONGEST_REPEATED]
        cells, column = [], 0
        for given in row.cells:
            while column in reaching:
                column += reaching[column][1].columns
            cell = Cell(given) if isinstance(given, str) else given
            cell.columns = min(max(cell.columns, 1), _WIDEST_SPAN)
            if row.text is None:
                cell.text = _tidy_lines(cell.text)
            if cell.text:
                cells.append((column, cell))
            if cell.rows > 1 and len(reaching) < _WIDEST_SPAN:
                reaching[column] = (index + cell.rows, cell)
            column += cell.columns
        if cells:
            yield _Placed(row, sorted(cells + repeated[:_MOST_REPEATED], key=itemgetter(0)) if repeated else cells)


def _tidy_lines(text: str) -> str:
    return "\n".join(filter(None, map(tidy, text.split("\n")))) if "\n" in text else tidy(text)


def _spread_groups(upper: _Placed, lower: _Placed) -> None:
    """CSV has no merged cells: "2023" over "Q1, Q2" is saved in the first of its columns alone."""
    repeats = len(set(lower.texts)) < len(lower.cells)
    if repeats and 1 < len(upper.cells) < len(lower.cells) and _names_columns(upper) and _names_columns(lower):
        ends = [column for column, _ in upper.cells[1:]] + [lower.cells[-1][0] + 1]
        for (column, cell), end in zip(upper.cells, ends, strict=True):
            cell.columns = max(cell.columns, end - column)


def _is_title(row: _Placed, width: int) -> bool:
    """People put a title, and notes such as "Prepared by: | Ada", above a table."""
    if len(row.cells) == 1 < width:
        return row.cells[0][0] == 0 or not row.marked or row.cells[0][1].columns >= width
    if len(row.cells) != 2 or width == 2 or row.marked or any(cell.columns > 1 for _, cell in row.cells):
        return False
    return row.texts[0].endswith(":") or width > 3


def _header_count(top: list[_Placed], width: int) -> int:
    marked = next((index for index, row in enumerate(top) if not row.marked or len(row.cells) == 1 < width), len(top))
    if marked:
        return marked if marked < len(top) else 1
    has_corner = len(top) > 2 and top[0].cells[0][0] == 1 and all(row.cells[0][0] == 0 for row in top[2:])
    if has_corner and len(top[0].cells) == width - 1 and top[1].cells[0][0] == 0:
        return 1
    if len(top) < 2 or width < 2 or not _names_columns(top[0]):
        return 0
    if width == 2:
        # Two columns are as often keys with their values, unless one has a word above nothing but figures.
        below = zip(*(row.texts for row in top[1:] if len(row.cells) == 2), strict=True)
        return int(len(top) > 2 and any(all(re.search(r"\d", text) for text in column) for column in below))
    grouped = any(cell.columns > 1 or cell.rows > 1 for _, cell in top[0].cells)
    return 2 if grouped and len(top) > 2 and _names_columns(top[1]) else 1


def _names_columns(row: _Placed) -> bool:
    if row.cells[0][1].header and not row.marked:
        return False
    if len(row.cells) > 2 and all(map(_DATE.fullmatch, row.texts[1:])) and not _VALUE.fullmatch(row.texts[0]):
        return True
    return not any(
        len(text) > _LONGEST_HEADER or text.endswith(":") or (_VALUE.fullmatch(text) and not _PERIOD.fullmatch(text))
        for text in row.texts
    )


def _labels(headers: list[_Placed]) -> dict[int, str]:
    names: dict[int, dict[str, None]] = {}
    for row in headers:
        for first, cell in row.cells:
            name = tidy(cell.text[:_LONGEST_HEADER]).removesuffix(":")
            for column in range(first, min(first + cell.columns, max(first + 1, _WIDEST_SPAN))):
                names.setdefault(column, {})[name] = None
    return {column: " ".join(parts) for column, parts in names.items()}


def _block(row: _Placed, role: Role, labels: dict[int, str], unit: str, level: int = 0) -> Block:
    typed = row.row.text
    spans, start = [], 0
    for column, cell in row.cells:
        start = start if typed is None else cell.start
        label = labels.get(column, "")
        for line in cell.text.split("\n"):
            spans.append(Span(start, start + len(line), label))
            start += len(line) + 1
    text = "\t".join(row.texts) if typed is None else typed
    return Block(text=text, number=row.row.number, role=role, level=level, unit=unit, spans=tuple(spans))
