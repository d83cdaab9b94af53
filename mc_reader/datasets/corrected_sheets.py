"""A sheet from `mc-reader extract` that somebody has corrected, as labelled questions on its documents."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path

from mc_reader.datasets.alignment import StatedAnswer, matches
from mc_reader.datasets.example import Span
from mc_reader.datasets.fields import Fields, as_fields, as_label, field_name
from mc_reader.datasets.joined import Joined
from mc_reader.datasets.labels import Labels
from mc_reader.datasets.layouts import StatedQuestion
from mc_reader.datasets.retyped import retyped_matches
from mc_reader.datasets.sheet_layout import (
    FILE,
    PLACE,
    QUESTIONS_HEADER,
    checked_fields,
    fields_in,
    is_sheet_header,
    unguarded,
)
from mc_reader.documents.document import Document
from mc_reader.errors import InputError
from mc_reader.text.passage import Passage

_MOST_PLACES = 1000
_WORDS_BEFORE = 60
"""In characters: where a value's own key or header stands."""


class CorrectedSheet:
    """Collects the rows of one file. A workbook has its fields' questions on a later sheet."""

    def __init__(self, path: str | Path, fields: Mapping[str, str] | None) -> None:
        self._folders = Path(), Path(path).parent
        self._given = fields
        self._own: dict[str, str] = {}
        self._rows: list[tuple[str, Fields]] = []

    def takes(self, record: object, place: str) -> bool:
        if isinstance(record, list):
            return bool(record) and all(self.takes(item, place) for item in record)
        if not isinstance(record, dict) or not (FILE in record or QUESTIONS_HEADER[0] in record):
            return False
        if tuple(record) == QUESTIONS_HEADER:
            name, question = (as_label(cell, "a cell") for cell in record.values())
            self._own[name] = question
        elif is_sheet_header(list(record)):
            self._rows.append((place, as_fields(record, "a row")))
        else:
            return False
        return True

    def questions(self) -> Iterator[StatedQuestion]:
        """Only for the fields that were given, if any were."""
        if not self._rows:
            if self._given:
                raise InputError("--field is for a sheet from `mc-reader extract`, with rows under a column 'file'")
            return
        fields, found = self._fields(self._rows[0][1]), False
        for place, row in self._rows:
            try:
                name = unguarded(as_label(row.get(FILE), "the file")).strip()
                values = {field: unguarded(as_label(row.get(field), repr(field))).strip() for field in fields}
            except InputError as error:
                raise InputError(f"{place}: {error}") from None
            paths = (folder / written for folder in self._folders for written in (name, name.replace("\\", "/")))
            path = next((path for path in paths if path.is_file()), None)
            found |= path is not None
            yield from _row_questions(name or place, path, row, values, fields)
        if not found:
            raise InputError(f"none of its documents, such as {name!r}, is in this folder or beside the sheet")

    def _fields(self, row: Fields) -> dict[str, str]:
        known = self._given or self._own
        fields = {field_name(name): question for name, question in (known and checked_fields(known)).items()}
        if not self._given:
            fields = {name: question for name, question in fields.items() if name in row}
        if unknown := [name for name in fields if name not in row]:
            raise InputError(f"it has no column {unknown[0]!r} (its columns are: {', '.join(row)})")
        if not fields:
            flags = " ".join(f"--field '{name}=QUESTION'" for name in fields_in(row) or ["NAME"])
            raise InputError(
                "it does not say which questions were asked. Give them as you did to `mc-reader extract`: "
                f"allennlp check-data SHEET {flags} --output labels/train.json"
            )
        return fields


def _row_questions(
    name: str, path: Path | None, row: Fields, values: dict[str, str], fields: dict[str, str]
) -> Iterator[StatedQuestion]:
    from mc_reader.documents.extraction import read_document
    from mc_reader.retrieval.one_document import retrieve_in

    try:
        if path is None:
            raise InputError("there is no such file")
        if all(cell in ("", None) for column, cell in row.items() if column.startswith(tuple(fields))):
            raise InputError("its row is empty")
        document = read_document(path)
        if not document.text:
            raise InputError("; ".join(document.notices))
    except InputError as error:
        for field, question in fields.items():
            yield StatedQuestion(f"{name}#{field}", "", question, Labels([], False, why_unlabelled=str(error)), name)
        return
    for (field, question), retrieved in zip(fields.items(), retrieve_in(document, list(fields.values())), strict=True):
        spans = _occurrences(values[field], document.text)
        spans = [span for span in spans if document.place(span.start) == row.get(field + PLACE)] or spans
        joined = _with_value(retrieved.passages, spans, document)
        labels = _labels(values[field], spans, joined, question)
        yield StatedQuestion(f"{name}#{field}", joined.text, question, labels, name, passages=joined.passages)


def _occurrences(value: str, text: str) -> list[Span]:
    return (list(islice(matches(value, text), _MOST_PLACES)) or retyped_matches(value, text)) if value else []


def _with_value(shown: Sequence[Passage], spans: list[Span], document: Document) -> Joined:
    """The passages that the reader is shown for the question, and the first one with the value if they lack it."""
    if spans and not any(map(Joined(shown).moved, spans)):
        holders = (passage for passage in document.passages() if any(map(Joined([passage]).moved, spans)))
        shown = [*shown, *islice(holders, 1)]
    return Joined(shown)


def _labels(value: str, spans: list[Span], joined: Joined, question: str) -> Labels:
    """Of several places, the one after words most like the question's."""
    places = list(filter(None, map(joined.moved, spans)))
    if not places:
        where = "spread over several cells or paragraphs of" if spans else "not in"
        return Labels([], not value, why_unlabelled=f"the answer {value[:60]!r} is {where} the document")
    asked, text = _words(question), joined.text
    span = max(places, key=lambda each: len(asked & _words(text[max(each.start - _WORDS_BEFORE, 0) : each.start])))
    repair = "" if span.text.split() == value.split() else f"the answer {value[:60]!r} is read as {span.text[:60]!r}"
    return Labels([StatedAnswer(span.text, span.start)], False, repair=repair)


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w{3,}", text.casefold())) - {"the"}
