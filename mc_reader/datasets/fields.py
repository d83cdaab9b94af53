"""The names and types of a record's fields, as people and tools write them."""

import re
from functools import lru_cache
from typing import Any

from mc_reader import limits
from mc_reader.errors import InputError
from mc_reader.files import is_unicode

type Fields = dict[str, Any]

# Where a record has several of these names, the first counts.
PASSAGE = ("context", "passage", "paragraph", "text")
QUESTION = ("question", "query")
ANSWERS = ("answers", "answer", "answer_text")
ID = ("id", "qid", "question_id")
ARTICLE = ("title", "document_id")

_KINDS = {dict: "an object", list: "a list", str: "text", bool: "true or false", int: "a number", float: "a number"}


def field_name(written: object) -> str:
    """`Answer Start`, `answer-start` and `answerStart` are all `answer_start`."""
    return re.sub(r"[\s_-]+|(?<=[a-z])(?=[A-Z][a-z])", "_", str(written).strip()).lower()


def as_fields(record: object, what: str) -> Fields:
    if not isinstance(record, dict):
        raise wrong_type(record, what, "an object")
    names = _new_names(tuple(record))
    return record if names is None else dict(zip(names, record.values(), strict=True))


def first(fields: Fields, names: tuple[str, ...]) -> Any:
    for name in names:
        if name in fields:
            return fields[name]
    return None


def is_missing(value: object) -> bool:
    """pandas writes a missing value as NaN."""
    return value is None or value != value


def as_text(value: object, what: str, limit: int) -> str:
    if not isinstance(value, str):
        if is_missing(value):
            return ""
        raise wrong_type(value, what, "text")
    limits.check_limit(len(value), limit, what, "characters")
    if not is_unicode(value):
        raise InputError(f"{what} holds a lone surrogate (half of a character such as an emoji)")
    return value


def as_passage(value: object) -> str:
    return as_text(value, "the passage", limits.MAX_PASSAGE_CHARACTERS)


def as_question(value: object) -> str:
    return as_text(value, "the question", limits.MAX_PASSAGE_CHARACTERS)


def as_label(value: object, what: str) -> str:
    """An id, a title or an answer: text that tools also write as a number."""
    if type(value) in (int, float) and not is_missing(value):
        return str(value).removesuffix(".0")
    return as_text(value, what, limits.MAX_PASSAGE_CHARACTERS)


def as_list(value: object, what: str) -> list[Any]:
    if isinstance(value, list):
        return value
    if is_missing(value):
        return []
    raise wrong_type(value, what, "a list")


def why_unusable(passage: str, question: str) -> str:
    """Empty if the question can be asked."""
    return why_unreadable(passage) or why_unaskable(question)


def why_unreadable(passage: str) -> str:
    return "the passage is empty" if not passage or passage.isspace() else ""


def why_unaskable(question: str) -> str:
    if len(" ".join(question.split(maxsplit=limits.MAX_QUESTION_CHARACTERS))) > limits.MAX_QUESTION_CHARACTERS:
        return f"the question is over the limit of {limits.MAX_QUESTION_CHARACTERS:,} characters"
    return "" if question.strip() else "the question is blank"


def wrong_type(value: object, what: str, expected: str) -> InputError:
    kind = "null" if value is None else _KINDS.get(type(value), type(value).__name__)
    return InputError(f"{what} must be {expected}, not {kind}")


def missing_field(fields: Fields, names: tuple[str, ...]) -> InputError:
    found = ", ".join(repr(name[:40]) for name in list(fields)[:12]) or "none"
    return InputError(f"no field named {' or '.join(map(repr, names))} (the fields are: {found})")


@lru_cache(maxsize=64)
def _new_names(written: tuple[object, ...]) -> tuple[str, ...] | None:
    """None if the names can stay. Cached, because a file repeats a few sets of names many times."""
    names = tuple(map(field_name, written))
    check_distinct(names)
    return None if names == written else names


def check_distinct(names: tuple[str, ...]) -> None:
    for name in (*PASSAGE, *QUESTION, *ANSWERS, *ID, "answer_start"):
        if names.count(name) > 1:
            raise InputError(f"more than one field is named {name!r}; rename or remove one")
