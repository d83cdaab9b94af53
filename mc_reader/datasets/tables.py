"""CSV, TSV and Excel sheets, as people save them, to records."""

import ast
import csv
import json
import re
import warnings
from collections.abc import Iterator
from itertools import islice
from typing import Any

from mc_reader import limits
from mc_reader.datasets.fields import PASSAGE, QUESTION, Fields, check_distinct, field_name, first
from mc_reader.datasets.sheet_layout import QUESTIONS_HEADER, is_sheet_header
from mc_reader.errors import InputError
from mc_reader.files import split_lines

_SEPARATORS = ",;\t|"
_HEADER = "a header row that names a 'context' (or 'passage') and a 'question' column"
_HEADER_WITHIN_LINES = 100
_NUMPY_ARRAY = re.compile(r"\barray\((?=\[)|(?<=\]),\s*dtype=[^()]{1,20}\)|(?<=\d\])\)")


def table_records(text: str) -> list[tuple[str, Fields]]:
    """A record for each row under the header that is not empty, with its place."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_LINE_CHARACTERS))
    lines = split_lines(text)
    header_line, names, dialect = _find_header(lines)
    try:
        return list(_records(lines, header_line, names, dialect))
    except _QuoteError as error:
        if dialect["delimiter"] != "\t":
            raise
        # Excel quotes the cells of a TSV file. Google Sheets does not, so there a quote is only text.
        if any(line.strip() and line.count("\t") != len(names) - 1 for line in lines[header_line:]):
            raise error from None
        return list(_records(lines, header_line, names, dialect | {"quoting": csv.QUOTE_NONE}))


def workbook_records(content: bytes) -> Iterator[tuple[str, Fields]]:
    """From every sheet that has a header row."""
    from mc_reader.documents.office.sheets import sheets

    headers = 0
    for sheet in sheets(content):
        names: tuple[str, ...] = ()
        for number, row in sheet.rows:
            if not names:
                names = _as_header(row)
                headers += bool(names)
            elif record := _record(row[: len(names)], names):
                yield f"sheet {sheet.name}, row {number}", record
    if not headers:
        raise InputError(f"no sheet has {_HEADER}")


class _QuoteError(InputError):
    pass


def _find_header(lines: list[str]) -> tuple[int, tuple[str, ...], dict[str, Any]]:
    """The first line that names a passage and a question. It also shows the separator."""
    for number, line in enumerate(lines[:_HEADER_WITHIN_LINES], 1):
        for separator in _SEPARATORS if len(line) <= limits.MAX_PASSAGE_CHARACTERS else "":
            dialect: dict[str, Any] = {"delimiter": separator, "skipinitialspace": f"{separator} " in line}
            if names := _as_header(next(csv.reader([line], **dialect))):
                return number, names, dialect
    start = next((line.strip() for line in lines if line.strip()), "")
    raise InputError(f"this is not JSON or Parquet, nor a table with {_HEADER}; it starts with {start[:80]!r}")


def _as_header(row: list[str]) -> tuple[str, ...]:
    """Empty unless the row names a passage and a question, or is from a sheet that `mc-reader extract` wrote."""
    names = tuple(map(field_name, row))
    if is_sheet_header(names) or names == QUESTIONS_HEADER:
        return names
    if not (set(names) & set(PASSAGE) and set(names) & set(QUESTION)):
        return ()
    check_distinct(names)
    return names


def _records(
    lines: list[str], header_line: int, names: tuple[str, ...], dialect: dict[str, Any]
) -> Iterator[tuple[str, Fields]]:
    rows = csv.reader(islice(lines, header_line, None), strict=True, **dialect)
    number = header_line + 1
    try:
        for row in rows:
            if any(cell.strip() for cell in row[len(names) :]):
                raise InputError(
                    f"line {number}: {len(row)} cells under a header of {len(names)}; "
                    f"put a cell that holds {dialect['delimiter']!r} in double quotes"
                )
            if record := _record(row, names):
                yield f"line {number}", record
            number = header_line + rows.line_num + 1
    except csv.Error as error:
        raise _QuoteError(
            f"line {number}: cannot read this row ({error}); a quoted cell must be closed, and quotes in it doubled"
        ) from None


def _repeats_header(row: list[str], names: tuple[str, ...]) -> bool:
    """Sheets that were pasted together repeat their header."""
    return len(row) == len(names) and all(
        len(cell) < 100 and field_name(cell.lstrip("\ufeff")) == name for cell, name in zip(row, names, strict=True)
    )


def _record(row: list[str], names: tuple[str, ...]) -> Fields | None:
    if not any(cell.strip() for cell in row) or _repeats_header(row, names):
        return None
    cells = dict(zip(names, row + [""] * len(names), strict=False))
    if (passage := first(cells, PASSAGE)) is None or is_sheet_header(names):
        return dict(cells)
    return {
        name: cell if name in QUESTION and not cell.startswith('["') else _cell_value(cell, passage)
        for name, cell in cells.items()
    }


def _cell_value(cell: str, passage: str) -> object:
    """Label Studio writes a list of answers into one cell as JSON; pandas and Hugging Face write it as Python."""
    if not cell.startswith(("[", "{")) or cell in passage:
        return cell
    for parse in (json.loads, _python_literal):
        try:
            value = parse(cell)
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
        if isinstance(value, list | dict):
            return value
    return cell


def _python_literal(cell: str) -> object:
    with warnings.catch_warnings(action="ignore"):
        return ast.literal_eval(_NUMPY_ARRAY.sub("", cell))
