"""Documents to rows of answers."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice
from typing import Any, NamedTuple, Unpack

from mc_reader.datasets.sheet_layout import ERROR, FILE, PLACE, SCORE, checked_fields, columns_of, fields_in
from mc_reader.documents.document import Document
from mc_reader.documents.extraction import read_document
from mc_reader.documents.folders import list_files
from mc_reader.errors import InputError
from mc_reader.files import printable
from mc_reader.reading.asks import Ask
from mc_reader.reading.options import Declining, Options
from mc_reader.reading.reader import Reader
from mc_reader.reading.retrieving import ask_of, effort_for
from mc_reader.retrieval.one_document import retrieve_in

type Row = dict[str, Any]
type PathLike = str | os.PathLike[str]
_QUESTIONS_AT_ONCE = 128
_CHARACTERS_AT_ONCE = 2_000_000
logger = logging.getLogger(__name__)


class _Opened(NamedTuple):
    name: str
    document: Document | None = None
    asks: tuple[Ask, ...] = ()
    fault: str = ""


def extract(
    paths: PathLike | Iterable[PathLike],
    fields: Mapping[str, str],
    reader: Reader | None = None,
    **declining: Unpack[Declining],
) -> Iterator[Row]:
    """A row for each document in these files and folders. `fields` has a question for each column's name."""
    listing = list_files([paths] if isinstance(paths, str | os.PathLike) else paths)
    for line in (*listing.notices(), *map(str, listing.faults)):
        logger.warning(line)
    return rows_of(listing.files, checked_fields(fields), reader or Reader.load(), Options(**declining))


def rows_of(
    documents: Iterable[str | tuple[str, bytes]],
    fields: Mapping[str, str],
    reader: Reader,
    options: Options,
    warn: Callable[[str], object] = logger.warning,
) -> Iterator[Row]:
    """For each path, or name with its content: `file`, and each field's NAME, NAME_score and NAME_place.

    "No answer" is an empty text. The row of a document that cannot be read has None in each field, and an `error`.
    A sheet that an earlier run wrote gets a warning, and no row.
    """
    fields = checked_fields(fields)
    batch: list[_Opened] = []
    characters = 0
    for source in documents:
        if (opened := _open(source, list(fields.values()), options, warn)) is None:
            continue
        batch.append(opened)
        characters += len(opened.document.text) if opened.document else 0
        if len(batch) * len(fields) >= _QUESTIONS_AT_ONCE or characters >= _CHARACTERS_AT_ONCE:
            yield from _rows(batch, fields, reader, options)
            batch, characters = [], 0
    yield from _rows(batch, fields, reader, options)


def _open(source: str | tuple[str, bytes], questions: list[str], options: Options, warn: Callable) -> _Opened | None:
    name, content = source if isinstance(source, tuple) else (os.fspath(source), None)
    try:
        document = read_document(name, content)
    except InputError as error:
        return _Opened(name, fault=str(error))
    if not document.text:
        return _Opened(name, fault=f"{name}: {'; '.join(document.notices)}")
    if _is_extracted(document):
        warn(printable(f"left out (a sheet of extracted fields): {name}"))
        return None
    for notice in document.notices:
        warn(printable(f"{name}: {notice}"))
    retrieved = retrieve_in(document, questions, effort_for(options))
    return _Opened(name, document, tuple(map(ask_of, questions, retrieved)))


def _is_extracted(document: Document) -> bool:
    """In a workbook, the sheet's name comes before the header."""
    headers = (block.spans for block in islice(document.blocks(), 2) if block.role == "header row")
    return any(fields_in(document.text[start:end] for start, end, _ in spans) for spans in headers)


def _rows(batch: list[_Opened], fields: Mapping[str, str], reader: Reader, options: Options) -> Iterator[Row]:
    answers = iter(reader.read([ask for opened in batch for ask in opened.asks], options))
    for name, document, _, fault in batch:
        row: Row = dict.fromkeys(columns_of(fields)) | {FILE: name}
        if document is None:
            yield row | {ERROR: fault}
            continue
        for field in fields:
            found = next(answers)[0]
            place = document.place(found.start) if found.text else ""
            row |= {field: " ".join(found.text.split()), field + SCORE: round(found.score, 3), field + PLACE: place}
        yield row
