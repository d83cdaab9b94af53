"""Questions to be answered: one decoded record, or a stream of JSON lines."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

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


@dataclass(frozen=True, slots=True, kw_only=True)
class Request:
    """A question that can be asked as it is."""

    id: Any
    """As it was given, so that a number stays a number. None if there is none."""
    passage: str
    question: str


def parse_requests(records: Iterable[Mapping[str, Any]]) -> list[Request]:
    """The first fault is raised, with its position if there are several records."""
    records = list(records)
    requests = []
    for index, record in enumerate(records):
        try:
            requests.append(parse_request(dict(record) if isinstance(record, Mapping) else record))
        except InputError as error:
            raise InputError(f"request {index}: {error}" if len(records) > 1 else str(error)) from None
    return requests


def parse_request(record: object) -> Request:
    """Checks `{"passage" or "context", "question", optional "id"}`. The error carries the id, where there is one."""
    fields = record if isinstance(record, dict) else {}
    try:
        fields = as_fields(record, "a request")
        return _parsed(fields)
    except InputError as error:
        identifier = first(fields, ID)
        error.id = identifier if isinstance(identifier, str | int) else None
        raise


def _parsed(fields: Fields) -> Request:
    for names in (PASSAGE, QUESTION):
        if fields.keys().isdisjoint(names):
            raise missing_field(fields, names)
    passage = as_passage(fields.get("passage") or first(fields, PASSAGE))
    if as_passage(fields.get("context")) not in ("", passage):
        raise InputError("'passage' and 'context' differ; give only one of them")
    question = as_question(first(fields, QUESTION))
    if cause := why_unusable(passage, question):
        raise InputError(cause)
    identifier = first(fields, ID)
    return Request(id=identifier if as_label(identifier, "the id") else None, passage=passage, question=question)


def read_requests(path: str | Path) -> Iterator[tuple[int, Request | InputError]]:
    """Streams (line number, request or the line's fault). A fault of the whole file is raised.

    The path "-" is standard input.
    """
    with naming(path):
        for number, line in read_lines(path):
            try:
                yield number, _request_on(line, number)
            except InputError as error:
                yield number, file_error(path, error).of_request(error.id)


def _request_on(line: str | InputError, number: int) -> Request:
    if isinstance(line, InputError):
        raise InputError(f"line {number}: {line}")
    records = [record for _, record in json_values(line, first_line=number)]
    try:
        if len(records) != 1:
            raise InputError(f"a line must hold one request, not {len(records)} values")
        return parse_request(records[0])
    except InputError as error:
        raise InputError(f"line {number}: {error}").of_request(error.id) from None
