"""CSV and TSV, as spreadsheets save them, to a table."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from mc_reader import limits
from mc_reader.documents.blocks import Block
from mc_reader.documents.tables import Row, table_blocks
from mc_reader.errors import InputError
from mc_reader.files import decode, each_line

_SEPARATORS = "\t;|,"
"""A comma is the likeliest to be mere text, so it loses a tie."""
_DECLARED = re.compile(r'"?sep=([^\r\n"])"?\s*$', re.IGNORECASE)
_ROWS_TRIED = 50


def blocks(content: bytes) -> Iterator[Block]:
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_LINE_CHARACTERS))
    text = decode(content)
    declared = _DECLARED.match(next(each_line(text), ""))
    separator = declared[1] if declared else max(_SEPARATORS, key=lambda separator: _evenness(text, separator))
    return table_blocks(_rows(text, separator, skipped=bool(declared)))


def _evenness(text: str, separator: str) -> float:
    """How many of the first rows have the commonest number of cells, if that is over one."""
    rows = islice(csv.reader(each_line(text[:200_000]), delimiter=separator, skipinitialspace=True), _ROWS_TRIED)
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(widths.values(), default=0)


def _rows(text: str, separator: str, skipped: int) -> Iterator[Row]:
    # Google Sheets quotes no cell of a TSV file, so there a quote that is never closed is only text.
    quoted = _first_fault(text, separator) is None
    if not quoted and separator != "\t":
        raise InputError(f"line {_first_fault(text, separator)}: a cell opens with a double quote that is never closed")
    lines = islice(each_line(text), skipped, None)
    rows = csv.reader(
        lines, delimiter=separator, skipinitialspace=True, quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    )
    number = 1
    for cells in rows:
        yield Row(cells=cells, number=number + skipped)
        number = rows.line_num + 1


def _first_fault(text: str, separator: str) -> int | None:
    """The line of a row that an unclosed quote makes swallow the lines after it."""
    if '"' not in text:
        return None
    rows = csv.reader(each_line(text), delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        number = rows.line_num + 1
        try:
            next(rows)
        except StopIteration:
            return None
        except csv.Error as error:
            if rows.line_num > number or "end of data" in str(error):
                return number
