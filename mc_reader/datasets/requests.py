"""Questions to be answered: one decoded record, or a stream of JSON lines."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mc_reader.datasets.example import Example
from mc_reader.datasets.fields import (
    ID,
    PASSAGE,
    QUESTION,
    Fields,
    as_fields,
    as_label,
    as_passage,
    as_question,
    first,
    missing_field,
    why_unusable,
)
from mc_reader.datasets.json_values import json_values
from mc_reader.errors import InputError
from mc_reader.files import file_error, naming, read_lines


def parse_request(record: object) -> Example:
    """Checks `{"passage" or "context", "question", optional "id"}`. A missing id is ""."""
    try:
        return _parsed(as_fields(record, "a request"))
    except InputError as error:
        identifier = record.get("id") if isinstance(record, dict) else None
        error.id = identifier if isinstance(identifier, str | int) else None
        raise


def _parsed(fields: Fields) -> Example:
    for names in (PASSAGE, QUESTION):
        if fields.keys().isdisjoint(names):
            raise missing_field(fields, names)
    passage = as_passage(fields.get("passage") or first(fields, PASSAGE))
    if as_passage(fields.get("context")) not in ("", passage):
        raise InputError("'passage' and 'context' differ; give only one of them")
    question = as_question(first(fields, QUESTION))
    if cause := why_unusable(passage, question):
        raise InputError(cause)
    return Example(as_label(first(fields, ID), "the id"), passage, question, article=passage)


def read_requests(path: str | Path) -> Iterator[tuple[int, dict[str, Any] | InputError]]:
    """Streams (line number, checked record or the line's fault). A fault of the whole file is raised.

    The path "-" is standard input.
    """
    with naming(path):
        for number, line in read_lines(path):
            try:
                yield number, _checked_record(line, number)
            except InputError as error:
                yield number, file_error(path, error).of_request(error.id)


def _checked_record(line: str | InputError, number: int) -> Any:
    if isinstance(line, InputError):
        raise InputError(f"line {number}: {line}")
    records = [record for _, record in json_values(line, first_line=number)]
    try:
        if len(records) != 1:
            raise InputError(f"a line must hold one request, not {len(records)} values")
        parse_request(records[0])
    except InputError as error:
        raise InputError(f"line {number}: {error}").of_request(error.id) from None
    return records[0]
