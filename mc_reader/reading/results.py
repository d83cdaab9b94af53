"""Answers as the dicts that users get."""

from collections.abc import Sequence
from typing import Any, NotRequired, TypedDict

from mc_reader.reading.asks import Found
from mc_reader.reading.options import Options


class Answer(TypedDict):
    """`passage[start:end] == answer`. "No answer" is an empty `answer` from 0 to 0."""

    answer: str
    """Empty for "no answer"."""
    start: int
    """In code points."""
    end: int
    score: float
    """The probability that the answer is right or, with "no answer", that the text has none."""
    source: NotRequired[int]
    """From `Reader.search`: which passage holds the answer."""


class Result(Answer):
    id: Any
    """The request's, or null."""
    answers: NotRequired[list[Answer]]
    """The best ones, where more than one was asked for."""


def result_of(found: Sequence[Found], options: Options, identifier: Any = None, with_source: bool = False) -> Result:
    answers = [Answer(answer=each.text, start=each.start, end=each.end, score=each.score) for each in found]
    if with_source:
        for answer, each in zip(answers, found, strict=True):
            answer["source"] = each.source
    result: Result = {"id": identifier, **answers[0]}
    if options.top_k > 1:
        result["answers"] = answers
    return result
