"""Label Studio's JSON, and its JSON-MIN and CSV, which have a flat row for each annotation."""

from mc_reader.datasets.fields import ANSWERS, QUESTION, Fields, as_fields, as_label, field_name, first
from mc_reader.datasets.labels import objects
from mc_reader.datasets.tools.annotation import Annotation, Mark, is_span_list, says_no_answer, typed_marks
from mc_reader.errors import InputError

_ANNOTATIONS = ("annotations", "completions")


def annotations(fields: Fields) -> list[Annotation] | None:
    if "annotation_id" in fields:
        return [_row(fields)]
    if fields.keys().isdisjoint(_ANNOTATIONS):
        return None
    submitted = [
        each
        for each in objects(first(fields, _ANNOTATIONS), "'annotations'")
        if not (each.get("was_cancelled") or each.get("skipped"))
    ]
    return [_annotation(fields, objects(each.get("result"), "'result'")) for each in submitted] or [
        Annotation(fields=fields, why_unlabelled="it has no submitted annotation")
    ]


def _annotation(fields: Fields, results: list[Fields]) -> Annotation:
    """A text area holds a list of texts. One that belongs to a span repeats the span's offsets."""
    spans: dict[str, Fields] = {}
    beside: dict[str, list[object]] = {}
    typed: dict[str, list[object]] = {}
    choices = []
    for result in results:
        value = as_fields(result.get("value", {}), "'value'")
        text, place = value.get("text"), f"{value.get('start')}:{value.get('end')}"
        choices += _listed(value.get("choices"))
        if "start" not in value:
            typed.setdefault(field_name(result.get("from_name")), []).extend(_listed(text))
        elif isinstance(text, list):
            beside.setdefault(place, []).extend(text)
            spans.setdefault(place, {"start": value["start"], "end": value.get("end")})
        else:
            known = spans.get(place, {})
            spans[place] = known | value | {"labels": _listed(known.get("labels")) + _listed(value.get("labels"))}
    if first(fields, QUESTION):
        beside = {}  # Comments, then.
    elif asked := next((typed.pop(name) for name in QUESTION if name in typed), None):
        if len(asked) > 1:
            raise InputError('several questions are typed for one text; type each beside its span (perRegion="true")')
        fields = fields | {"question": asked[0]}
    marks = [
        Mark(span, name) for place, span in spans.items() for name in beside.get(place) or _names(span, bool(beside))
    ]
    answers = first(typed, ANSWERS) or ([] if marks else [text for texts in typed.values() for text in texts])
    marks += typed_marks([*answers, *filter(says_no_answer, choices)])
    # A choice or a rating with nothing marked may as well mean that the question is bad.
    return Annotation(fields=fields, marks=marks, submitted=all("text" in each.get("value", {}) for each in results))


def _row(fields: Fields) -> Annotation:
    """A field is named after its tag in the project, and is left out or empty if nothing was marked."""
    given = first(fields, ANSWERS)
    spans: list[Fields] = next((value for value in (given, *fields.values()) if is_span_list(value)), [])
    asked = first(fields, QUESTION)
    if isinstance(asked, list):  # Typed beside the spans. Only their order says which belongs to which.
        if len(asked) != len(spans) or not all(isinstance(question, str) for question in asked):
            raise InputError("this form does not say which span each question belongs to; export the project as JSON")
        unasked = {name: value for name, value in fields.items() if name not in QUESTION}
        return Annotation(fields=unasked, marks=list(map(Mark, spans, asked)))
    marks = [Mark(span, name) for span in spans for name in _names(span)] or typed_marks(_listed(given))
    marks += typed_marks(list(filter(says_no_answer, fields.values())))
    return Annotation(fields=fields, marks=marks, submitted=bool(as_label(fields.get("annotation_id"), "an id")))


def _names(span: Fields, questions_are_typed: bool = False) -> list[object]:
    return [""] if questions_are_typed else _listed(span.get("labels")) or [""]


def _listed(value: object) -> list[object]:
    return value if isinstance(value, list) else [] if value is None or value == "" else [value]
