"""The sheet that `mc-reader extract` writes, and that people correct: its columns, and text that stays text."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from mc_reader.datasets.fields import (
    PASSAGE,
    QUESTION,
    as_question,
    field_name,
    why_unaskable,
)
from mc_reader.errors import InputError

FILE, ERROR, SCORE, PLACE = "file", "error", "_score", "_place"
QUESTIONS_SHEET, QUESTIONS_HEADER = "questions", ("field", "question")
"""A workbook's second sheet."""

_SIGN = "[=+@\\-\uff1d\uff0b\uff20\uff0d]"
# Where the list separator is a semicolon, Excel starts a new cell after each one, in quotes or not.
_FORMULA = re.compile(rf"(^|[;\t\r\n])(?='*[ \"]*{_SIGN})(?![+-]\d+(?:\.\d+)?$)")
_GUARD = re.compile(rf"(^|[;\t\r\n])'(?='*[ \"]*{_SIGN})")


def columns_of(fields: Iterable[str]) -> list[str]:
    return [FILE, *(name + suffix for name in fields for suffix in ("", SCORE, PLACE))]


def fields_in(header: Iterable[str]) -> list[str]:
    names = list(header)
    return [name for name in names if FILE in names and (name + SCORE in names or name + PLACE in names)]


def is_sheet_header(names: Sequence[str]) -> bool:
    """The columns of scores and places may have been deleted."""
    return FILE in names and len(names) > 1 and (bool(fields_in(names)) or {*PASSAGE, *QUESTION}.isdisjoint(names))


def parse_fields(given: Iterable[str]) -> dict[str, str]:
    """From `NAME=QUESTION`."""
    pairs = [(name.strip(), question.strip()) for name, _, question in (each.partition("=") for each in given)]
    _check_names([name for name, _ in pairs])
    return checked_fields(dict(pairs))


def checked_fields(fields: Mapping[str, str]) -> dict[str, str]:
    if not (isinstance(fields, Mapping) and fields):
        raise InputError("at least one field is needed: a name with its question")
    _check_names(list(fields))
    for name, question in fields.items():
        if cause := why_unaskable(as_question(question)):
            raise InputError(f"the field {name[:60]!r}: {cause}; write it as NAME=QUESTION")
    return dict(fields)


def guarded(text: str) -> str:
    """With an apostrophe wherever a spreadsheet that opens a CSV file would see a formula begin."""
    return _FORMULA.sub(r"\1'", text)


def unguarded(text: str) -> str:
    return _GUARD.sub(r"\1", text)


def _check_names(names: list[str]) -> None:
    if not all(isinstance(name, str) and name.strip() for name in names):
        raise InputError("each field needs a name; write it as NAME=QUESTION")
    for column, count in Counter(map(field_name, [ERROR, *columns_of(names)])).items():
        if count > 1:
            raise InputError(f"two columns would be named {column!r}; give the field another name")
