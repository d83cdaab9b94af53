"""Tables in plain text, whose cells are parted by tabs, bars or aligned spaces."""

import re
from collections.abc import Sequence

from mc_reader.documents.tables import Cell

_BAR = re.compile("[|\u2502\u2551]")
_SPACED_CELL = re.compile(r"\S++(?: \S++)*+")
_GAP = re.compile(r"\t|  ")
_WIDEST_LINE = 1000


def has_gaps(line: str) -> bool:
    """Whether a trimmed line might be a row."""
    return "  " in line or "\t" in line or _BAR.search(line) is not None


class Columns:
    """How the lines of one table are cut into cells."""

    def __init__(self, separator: re.Pattern[str] | None, ends: Sequence[int] = ()) -> None:
        self._separator = separator
        self._ends = ends

    @classmethod
    def of(cls, lines: Sequence[tuple[int, str]]) -> "Columns | None":
        """From the (indent, text) of a table's first lines. None if they are not one, as in justified prose."""
        if len(lines) < 2:
            return None
        if all(_BAR.search(text, 1, len(text) - 1) for _, text in lines):
            return cls(_BAR)
        if all("\t" in text for _, text in lines):
            # People line columns up with runs of tabs. Programs write one for each column, empty or not.
            even = len({text.count("\t") for _, text in lines}) == 1
            typed = len({len(re.findall("\t+", text)) for _, text in lines}) == 1
            return cls(re.compile("\t+" if typed and not even else "\t"))
        if any(indent + len(text) > _WIDEST_LINE or not _GAP.search(text) for indent, text in lines):
            return None
        taken = bytearray(max(indent + len(text) for indent, text in lines))
        for indent, text in lines:
            for cell in _SPACED_CELL.finditer(text):
                taken[indent + cell.start() : indent + cell.end()] = b"x" * len(cell[0])
        ends = [column.end() for column in re.finditer(b"x+", taken)]
        by_chance = len(lines) < 4 and not any("   " in text for _, text in lines) and len(ends) < 3
        return None if len(ends) < 2 or by_chance else cls(None, ends)

    def fit(self, text: str) -> bool:
        return (self._separator or _GAP).search(text) is not None

    def cells(self, indent: int, text: str) -> list[Cell]:
        if self._separator is None:
            return self._aligned(indent, text)
        cells, start = [], 0
        for end, following in (*(gap.span() for gap in self._separator.finditer(text)), (len(text), 0)):
            piece = text[start:end]
            if end:  # A bar may open the row.
                cells.append(Cell(piece.strip(), start=end - len(piece.lstrip())))
            start = following
        return cells

    def _aligned(self, indent: int, text: str) -> list[Cell]:
        cells: list[Cell] = []
        for match in _SPACED_CELL.finditer(text):
            while len(cells) < len(self._ends) - 1 and indent + match.start() >= self._ends[len(cells)]:
                cells.append(Cell(""))
            cells.append(Cell(match[0], start=match.start()))
        return cells
