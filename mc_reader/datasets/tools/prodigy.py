"""Prodigy's `db-out`. There `answer` is the verdict on a task, and the answers are its `spans`."""

from mc_reader.datasets.fields import QUESTION, Fields, as_passage, first
from mc_reader.datasets.labels import objects
from mc_reader.datasets.tools.annotation import Annotation, Mark, says_no_answer, typed_marks

_OWN_FIELDS = ("_task_hash", "_input_hash", "_view_id", "spans")
_WHY_UNLABELLED = {"reject": "it was rejected", "ignore": "it was ignored", None: "nobody has accepted it"}


def annotations(fields: Fields) -> list[Annotation] | None:
    verdict, task = fields.get("answer"), str(fields.get("_task_hash", "")) or None
    if fields.keys().isdisjoint(_OWN_FIELDS) or verdict not in ("accept", *_WHY_UNLABELLED):
        return None
    if verdict is None and task is None:
        return None
    text = as_passage(fields.get("text"))
    marks = [Mark(_with_text(span, text), span.get("label")) for span in objects(fields.get("spans"), "'spans'")]
    typed = fields.get("user_input")
    if not first(fields, QUESTION):
        fields = fields | {"question": typed}
    elif typed and not marks:
        marks = typed_marks([typed])
    if verdict != "accept":
        return [Annotation(fields=fields, why_unlabelled=_WHY_UNLABELLED[verdict], task=task)]
    choices = fields["accept"] if isinstance(fields.get("accept"), list) else []
    marks += typed_marks(list(filter(says_no_answer, choices)))
    return [Annotation(fields=fields, marks=marks, submitted=True, task=task)]


def _with_text(span: Fields, text: str) -> Fields:
    """Prodigy's offsets are those of its tokens, and so in code points."""
    start, end = span.get("start"), span.get("end")
    inside = type(start) is int and type(end) is int and 0 <= start <= end <= len(text)
    return {"text": text[start:end]} | span if inside else span
