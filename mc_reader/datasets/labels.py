"""A question's gold answers as its file states them, before they are checked against the passage."""

import re
from itertools import zip_longest
from typing import Any, NamedTuple

from mc_reader.datasets.alignment import StatedAnswer, text_between
from mc_reader.datasets.fields import ANSWERS, Fields, as_fields, as_label, as_list, first, is_missing, missing_field
from mc_reader.errors import InputError

UNREADABLE_OFFSET = -1
_TEXT = ("text", "answer", "answer_text")
_START = ("answer_start", "start", "answer_starts", "start_index")
_END = ("answer_end", "end")
_NUMBERED_ANSWER = re.compile(r"answer_?\d+")
_FLAGS = dict.fromkeys(("true", "yes", "1", "1.0"), True) | dict.fromkeys(("false", "no", "0", "0.0"), False)


class Labels(NamedTuple):
    """With no answers and not `unanswerable`, nobody has labelled the question."""

    answers: list[StatedAnswer]
    unanswerable: bool
    aliases: tuple[str, ...] = ()
    """Further texts that count as right, and that need not be in the passage."""
    why_unlabelled: str = ""
    repair: str = ""
    """What was changed on the way here."""

    def merged(self, other: "Labels") -> "Labels":
        """Of two people. One who found an answer outweighs one who found none."""
        answers = list(dict.fromkeys(self.answers + other.answers))
        unanswerable = not answers and (self.unanswerable or other.unanswerable)
        notes = self.why_unlabelled or other.why_unlabelled, self.repair or other.repair
        return Labels(answers, unanswerable, self.aliases + other.aliases, *notes)


def read_labels(fields: Fields, passage: str) -> Labels:
    aliases = _texts(fields.get("aliases")) if isinstance(fields.get("aliases"), list) else ()
    if "detected_answers" in fields:
        stated = _mrqa_answers(fields["detected_answers"])
        aliases = _texts(fields.get("answers"))
        stated = stated or list(aliases)
    else:
        stated = _flat_answers(fields)
    answers = [answer for item in stated or () if (answer := stated_answer(item, passage)).text.strip()]
    flag = impossible(fields)
    return Labels(answers, stated == [] if flag is None else flag, aliases)


def _texts(value: object) -> tuple[str, ...]:
    return tuple(as_label(text, "an answer") for text in as_list(value, "'answers'"))


def _flat_answers(fields: Fields) -> list[Any] | None:
    """An empty list where the file says that there is no answer, None where it says nothing."""
    value = first(fields, ANSWERS)
    if isinstance(value, dict):
        return rows_of(as_fields(value, "the answers"))
    if isinstance(value, list) and (not value or isinstance(value[0], dict)):
        return value
    if value is None and "context" in fields and "answer_start" in fields:  # Haystack's table.
        value = fields.get("text")
    numbered = [text for name, text in fields.items() if _NUMBERED_ANSWER.fullmatch(name)]
    return rows_of({"text": value, "start": first(fields, _START)}) + numbered


def rows_of(columns: Fields) -> list[Fields]:
    """Hugging Face stores a list of objects as an object of lists."""
    if not any(isinstance(column, list) for column in columns.values()):
        return [columns] if columns else []
    lists = [column if isinstance(column, list) else [column] * (column is not None) for column in columns.values()]
    return [dict(zip(columns, row, strict=True)) for row in zip_longest(*lists)]


def objects(value: object, what: str) -> list[Fields]:
    items = rows_of(value) if isinstance(value, dict) else as_list(value, what)
    return [as_fields(item, f"each item of {what}") for item in items]


def _mrqa_answers(detected: object) -> list[Any] | None:
    answers = []
    for answer in objects(detected, "'detected_answers'"):
        spans = answer.get("char_spans")
        if isinstance(spans, dict):
            spans = [[span.get("start"), span.get("end")] for span in rows_of(spans)]
        for span in as_list(spans, "'char_spans'") or [[]]:
            start, last, *_ = [*map(_offset, as_list(span, "each item of 'char_spans'")), None, None]
            answers.append({"text": answer.get("text"), "start": start, "end": None if last is None else last + 1})
    return answers


def stated_answer(item: object, passage: str, from_browser: bool = False) -> StatedAnswer:
    if not isinstance(item, dict):
        return StatedAnswer(as_label(item, "an answer"))
    fields = as_fields(item, "an answer")
    text, start, end = first(fields, _TEXT), _offset(first(fields, _START)), _offset(first(fields, _END))
    if text is None and start is not None and end is not None:
        text = text_between(start, end, passage, from_browser)
        if text is None:
            raise InputError(f"an answer has no text, and its offsets {start} to {end} are not in the passage")
    if text is None and fields.keys().isdisjoint(_TEXT):
        raise missing_field(fields, ("text",))
    return StatedAnswer(as_label(text, "an answer"), start, end)


def _offset(value: Any) -> int | None:
    if value is None or type(value) is int:
        return value
    if is_missing(value) or not str(value).strip():
        return None
    whole = re.fullmatch(r"\s*(\d{1,15})(?:[.,]00?)?\s*", str(value))
    return int(whole[1]) if whole else UNREADABLE_OFFSET


def impossible(fields: Fields) -> bool | None:
    value = fields.get("is_impossible")
    if is_missing(value) or not (word := str(value).strip().lower()):
        return None
    if word not in _FLAGS:
        raise InputError(f"'is_impossible' must be true or false, not {word[:40]!r}")
    return _FLAGS[word]
