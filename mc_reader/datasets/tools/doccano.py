"""doccano's JSON lines. What was imported beside a text, such as its question, comes back as further fields."""

from mc_reader.datasets.fields import ANSWERS, Fields, first
from mc_reader.datasets.tools.annotation import Annotation, Mark, is_span_list, typed_marks

_LABELS = ("label", "labels", "entities", "annotations")


def annotations(fields: Fields) -> list[Annotation] | None:
    """An export does not say which texts were looked at, so one with no span is unlabelled."""
    labels = first(fields, _LABELS)
    if not isinstance(labels, list):
        return None
    if is_span_list(labels, "start_offset"):  # A project with relations.
        labels = [[span["start_offset"], span.get("end_offset"), span.get("label")] for span in labels]
    has_answers = not fields.keys().isdisjoint(ANSWERS)
    if labels and all(map(_is_span, labels)) and ("comments" in fields or not has_answers):
        marks = [Mark({"start": start, "end": end}, name) for start, end, name in labels]
    elif has_answers or "annotations" in fields or (labels and "comments" not in fields):
        return None
    else:
        marks = typed_marks(labels)  # A sequence-to-sequence project.
    return [Annotation(fields={"text": fields.get("data")} | fields, marks=marks)]


def _is_span(label: object) -> bool:
    return isinstance(label, list) and len(label) == 3 and type(label[0]) is type(label[1]) is int
