"""The cells of an Excel workbook, as text."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple
from xml.etree.ElementTree import Element

from mc_reader.documents.office.number_formats import shown
from mc_reader.documents.office.package import Package, attribute, integer, is_true
from mc_reader.errors import InputError

_ROWS, _COLUMNS = 1_048_576, 16384
_ADDRESS = re.compile(r"([A-Z]{1,3})(\d{1,7})")
_ESCAPE = re.compile(r"_x(?![Dd][89A-Fa-f])([0-9A-Fa-f]{4})_")
# The formats that a file names by number alone (ECMA-376 part 1, 18.8.30). Excel shows 14 and 22 as each user's
# system writes dates, so they get the one form that nobody misreads.
_FORMATS = {
    1: "0",
    2: "0.00",
    3: "#,##0",
    4: "#,##0.00",
    9: "0%",
    10: "0.00%",
    11: "0.00E+00",
    12: "# ?/?",
    13: "# ??/??",
    **dict.fromkeys((14, *range(27, 32), 36, *range(50, 59)), "yyyy-mm-dd"),
    15: "d-mmm-yy",
    16: "d-mmm",
    17: "mmm-yy",
    18: "h:mm AM/PM",
    19: "h:mm:ss AM/PM",
    22: "yyyy-mm-dd h:mm",
    20: "h:mm",
    21: "h:mm:ss",
    45: "mm:ss",
    46: "[h]:mm:ss",
    47: "mm:ss.0",
    48: "##0.0E+0",
    **dict.fromkeys((5, 6, 37, 38, 41, 42), "#,##0;(#,##0)"),
    **dict.fromkeys((7, 8, 39, 40, 43, 44), "#,##0.00;(#,##0.00)"),
}


class SheetRow(NamedTuple):
    number: int
    cells: dict[int, str]
    """Those that hold something, by column from 0."""
    bold: bool
    has_figures: bool


@dataclass(kw_only=True)
class Sheet:
    name: str
    part: str
    hidden: bool
    """A hidden sheet's cells are not read."""
    filled: list[SheetRow] = field(default_factory=list)
    merged: dict[tuple[int, int], tuple[int, int]] = field(default_factory=dict)
    """From the first row and column of merged cells to the last."""
    hidden_rows: set[int] = field(default_factory=set)
    """Not those that a filter or a folded group hides for the moment."""
    hidden_columns: set[int] = field(default_factory=set)
    uncalculated: int = 0
    """How many formulas have no saved result."""

    @property
    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row that is not empty, hidden or not, with its number."""
        for row in self.filled:
            yield row.number, [row.cells.get(column, "") for column in range(max(row.cells) + 1)]


class _Style(NamedTuple):
    code: str = ""
    bold: bool = False


def sheets(content: bytes) -> Iterator[Sheet]:
    """The sheets that are not hidden."""
    return (sheet for sheet in Workbook(Package(content)).sheets() if not sheet.hidden)


class Workbook:
    def __init__(self, package: Package) -> None:
        self._package = package
        self._entries = list(package.elements(package.main, {"workbookPr", "sheet"}))
        self._from_1904 = any(is_true(entry.get("date1904")) for entry in self._entries)
        self._strings = [_string(each) for each in package.linked_elements(package.main, "sharedStrings", {"si"})]
        self._styles = _styles(package)
        if not self._entries:
            raise InputError("it holds no sheet; save it as an Excel workbook (.xlsx)")

    def sheets(self) -> Iterator[Sheet]:
        for entry in self._entries:
            if entry.tag == "sheet" and attribute(entry, "id"):  # An old macro module has none.
                hidden = entry.get("state", "visible") != "visible"
                part = "" if hidden else self._package.follow(self._package.main, entry)
                sheet = Sheet(name=_unescaped(entry.get("name", "")), part=part, hidden=hidden)
                if not hidden:
                    self._fill(sheet)
                yield sheet

    def _fill(self, sheet: Sheet) -> None:
        number = last_column = 0
        for element in self._package.elements(sheet.part, {"row", "col", "mergeCell", "filterColumn"}):
            hidden = is_true(element.get("hidden")) and not integer(element.get("outlineLevel"))
            if element.tag == "row":
                stated = integer(element.get("r"))
                number = stated if number < stated <= _ROWS else number + 1
                self._add_row(sheet, element, number)
                if hidden:
                    sheet.hidden_rows.add(number)
            elif element.tag == "col" and hidden:
                first = max(integer(element.get("min")) - 1, last_column)
                last_column = max(min(integer(element.get("max")), _COLUMNS), last_column)
                sheet.hidden_columns.update(range(first, last_column))
            elif element.tag == "filterColumn":
                sheet.hidden_rows.clear()
            elif corners := [(int(row), _column(name)) for name, row in _ADDRESS.findall(element.get("ref", ""))]:
                sheet.merged[corners[0]] = corners[-1]
        # A table on the sheet keeps its filter in a part of its own.
        if sheet.hidden_rows and list(self._package.linked_elements(sheet.part, "table", {"filterColumn"})):
            sheet.hidden_rows.clear()

    def _add_row(self, sheet: Sheet, row: Element, number: int) -> None:
        cells, column, bold, has_figures = {}, -1, True, False
        for cell in row:
            address = _ADDRESS.match(cell.get("r", ""))
            column = _column(address[1]) if address else column + 1
            kind, value = cell.get("t", "n"), cell.findtext("v", "")
            style = self._styles.get(cell.get("s", "0"), _Style())
            if kind == "inlineStr":
                text = "".join(map(_string, cell.iterfind("is")))
            elif not value:
                sheet.uncalculated += kind != "str" and cell.find("f") is not None
                continue
            else:
                try:
                    text = self._text(kind, value, style)
                except (ValueError, IndexError):
                    raise InputError(f"sheet {sheet.name}, row {number}: a cell's value is damaged") from None
            if text.strip():
                cells[column] = text
                bold, has_figures = bold and style.bold, has_figures or kind == "n"
        if cells:
            sheet.filled.append(SheetRow(number, cells, bold, has_figures))

    def _text(self, kind: str, value: str, style: _Style) -> str:
        if kind == "s":
            return self._strings[int(value)]
        if kind == "b":
            return "TRUE" if is_true(value) else "FALSE"
        if kind == "n" and math.isfinite(figure := float(value)):
            return shown(figure, style.code, self._from_1904)
        return value.removesuffix("T00:00:00") if kind == "d" else _unescaped(value)


def _styles(package: Package) -> dict[str, _Style]:
    root = Element("styles")
    root.extend(list(package.linked_elements(package.main, "styles", {"numFmts", "fonts", "cellXfs"})))
    codes = _FORMATS | {integer(each.get("numFmtId")): each.get("formatCode", "") for each in root.iterfind("*/numFmt")}
    fonts = enumerate(root.iterfind("fonts/*"))
    bold = {index for index, font in fonts if any(is_true(mark.get("val", "1")) for mark in font.iter("b"))}
    return {
        str(index): _Style(codes.get(integer(style.get("numFmtId")), ""), integer(style.get("fontId")) in bold)
        for index, style in enumerate(root.iterfind("cellXfs/*"))
    }


def _string(element: Element) -> str:
    """Without the guide to pronunciation that Japanese text may have."""
    return _unescaped("".join(text.text or "" for run in element if run.tag != "rPh" for text in run.iter("t")))


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text) if "_x" in text else text


def _column(letters: str) -> int:
    number = 0
    for letter in letters:
        number = number * 26 + ord(letter) - ord("A") + 1
    return number - 1
