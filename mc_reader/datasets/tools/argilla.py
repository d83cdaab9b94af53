"""Argilla's records: nested as `to_json` writes them, or flat as `to_datasets` does. Suggestions are not labels."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

from mc_reader.datasets.fields import ANSWERS, ID, QUESTION, Fields, as_fields, as_list, first
from mc_reader.datasets.labels import objects, rows_of
from mc_reader.datasets.tools.annotation import Annotation, Mark, is_span_list, says_no_answer, typed_marks

_FLAT = ".responses"
type _Response = tuple[object, str, Any, object]
"""Who gave it, to which of the data set's questions, its value and its status."""


def annotations(fields: Fields) -> list[Annotation] | None:
    if isinstance(fields.get("fields"), dict):
        responses = _nested(fields)
        metadata = fields["metadata"] if isinstance(fields.get("metadata"), dict) else {}
        identifier = {"id": first(fields, (*ID, "external_id"))}
        fields = as_fields(metadata, "'metadata'") | as_fields(fields["fields"], "'fields'") | identifier
    elif "_server_id" in fields or ("status" in fields and any(name.endswith(_FLAT) for name in fields)):
        responses = _flat(fields)
    else:
        return None
    by_person: dict[str, Fields] = defaultdict(dict)
    for person, name, value, status in responses:
        if status in ("submitted", "completed", None) and value is not None:
            by_person[str(person)][name] = rows_of(value) if isinstance(value, dict) else value
    submitted = [_annotation(fields, as_fields(values, "the responses")) for values in by_person.values()]
    return submitted or [Annotation(fields=fields, why_unlabelled="it has no response that is known to be submitted")]


def _nested(fields: Fields) -> Iterator[_Response]:
    responses = fields.get("responses")
    if isinstance(responses, dict):  # This form has drafts too, and only the record's status tells them apart.
        for name, given in responses.items():
            for index, each in enumerate(objects(given, "'responses'")):
                yield each.get("user_id", index), name, each.get("value"), each.get("status", fields.get("status"))
        return
    for index, each in enumerate(objects(responses, "'responses'")):  # Argilla 1, and the server's own form.
        for name, value in as_fields(each.get("values") or {}, "'values'").items():
            yield index, name, as_fields(value, "a response").get("value"), each.get("status")


def _flat(fields: Fields) -> Iterator[_Response]:
    for name in fields:
        if name.endswith(_FLAT):
            columns = (as_list(fields.get(name + part) or None, repr(name)) for part in ("", ".users", ".status"))
            for index, (value, person, status) in enumerate(zip_longest(*columns)):
                yield person or index, name.removesuffix(_FLAT), value, status


def _annotation(fields: Fields, values: Fields) -> Annotation:
    """Spans count under any name. Of several typed responses, the one named `answer` does."""
    if not first(fields, QUESTION) and (question := next(filter(values.__contains__, QUESTION), None)):
        fields = fields | {"question": values.pop(question)}
    marks = [Mark(span, span.get("label")) for value in values.values() if is_span_list(value) for span in value]
    typed = first(values, ANSWERS) if len(values) != 1 else next(iter(values.values()))
    texts = [value for value in values.values() if says_no_answer(value) or (value is typed and not marks)]
    marks += typed_marks([text for text in texts if isinstance(text, str)])
    return Annotation(fields=fields, marks=marks, submitted=typed == [])
