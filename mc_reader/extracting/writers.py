"""Rows to CSV, Excel or JSON lines, as they come."""

import csv
import json
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import IO, Any

from mc_reader import limits
from mc_reader.datasets.sheet_layout import QUESTIONS_HEADER, QUESTIONS_SHEET, SCORE, columns_of, guarded
from mc_reader.errors import InputError
from mc_reader.extras import needing

type Rows = Iterable[Mapping[str, Any]]
type Writer = Callable[[Rows, Mapping[str, str], IO[bytes]], None]


def writer_for(path: str) -> Writer:
    writers: dict[str, Writer] = {
        ".csv": write_csv,
        ".tsv": partial(write_csv, separator="\t"),
        ".xlsx": _write_workbook,
        ".jsonl": _write_json_lines,
    }
    if (suffix := Path(path).suffix.lower()) not in writers:
        raise InputError(f"{path}: the name must end in one of {', '.join(writers)}, which says how to write it")
    return writers[suffix]


def write_csv(rows: Rows, fields: Mapping[str, str], file: IO[bytes], separator: str = ",", mark: bool = True) -> None:
    """Excel takes a file for UTF-8 only if it has the byte order `mark`."""

    class Encoded:
        def write(self, text: str) -> None:
            file.write(text.encode(errors="backslashreplace"))
            file.flush()

    columns, table = columns_of(fields), csv.writer(Encoded(), delimiter=separator)
    file.write("\ufeff".encode() * mark)
    table.writerow(map(guarded, columns))
    for row in rows:
        table.writerow(guarded(cell) if isinstance(cell, str) else cell for cell in map(row.__getitem__, columns))


def _write_json_lines(rows: Rows, fields: Mapping[str, str], file: IO[bytes]) -> None:
    for row in rows:
        file.write(json.dumps(row).encode() + b"\n")


def _write_workbook(rows: Rows, fields: Mapping[str, str], file: IO[bytes]) -> None:
    with needing("documents"):
        import xlsxwriter
    columns = columns_of(fields)
    with xlsxwriter.Workbook(file, {"constant_memory": True}) as book:
        sheet, questions = book.add_worksheet("answers"), book.add_worksheet(QUESTIONS_SHEET)
        # In a column of text, Excel does not turn what is typed into a number or date.
        bold, text, score = map(book.add_format, ({"bold": True}, {"num_format": "@"}, {"num_format": "0.00"}))
        for index, column in enumerate(columns):
            is_score = column.endswith(SCORE) and column not in fields
            sheet.set_column(index, index, *((len(column) + 2, score) if is_score else (24, text)))
        questions.set_column(0, 1, 40)
        sheet.freeze_panes(1, 1)
        for number, pair in enumerate([QUESTIONS_HEADER, *fields.items()]):
            _write_row(questions, number, pair, text if number else bold)
        _write_row(sheet, 0, columns, bold)
        for number, row in enumerate(rows, 1):
            limits.check_limit(number + 1, limits.MAX_SHEET_ROWS, "the sheet", "rows")
            _write_row(sheet, number, map(row.__getitem__, columns))


def _write_row(sheet: Any, number: int, cells: Iterable[Any], style: Any = None) -> None:
    """`sheet.write` would make formulas and links of some texts."""
    for column, cell in enumerate(cells):
        if isinstance(cell, float):
            sheet.write_number(number, column, cell)
        elif cell:
            sheet.write_string(number, column, cell.encode(errors="backslashreplace").decode(), style)
