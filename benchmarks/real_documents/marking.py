"""The questions, and whether an answer to one is right. The questions and their answers are model-labelled."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

RIGHT, DECLINED = "right", "rightly declined"
_SPARE_WORDS = 6


@dataclass(frozen=True, kw_only=True)
class Question:
    half: str
    folder: str
    question: str
    answers: list[str]
    """The fewest words that answer it, in each accepted form. Empty if the folder has no answer."""
    file: str | None


def questions(half: str) -> list[Question]:
    lines = Path(__file__).with_name("questions.jsonl").read_text(encoding="utf-8").splitlines()
    return [each for each in (Question(**json.loads(line)) for line in lines) if each.half == half]


def holds_answer(text: str, question: Question) -> bool:
    """By whole words, so "16 weeks" does not hold "6 weeks"."""
    spaced = f" {' '.join(_words(text))} "
    return any(f" {' '.join(_words(answer))} " in spaced for answer in question.answers)


def verdict(result: dict[str, Any], question: Question) -> str:
    """`RIGHT`, `DECLINED`, or the cause of the failure."""
    answer = result["answer"]
    if not question.answers:
        return "answered though there is no answer" if answer else DECLINED
    if not answer:
        return "declined though there is an answer"
    if holds_answer(answer, question):
        longest = max(len(_words(accepted)) for accepted in question.answers) + _SPARE_WORDS
        return RIGHT if len(_words(answer)) <= longest else "too many words around the answer"
    if holds_answer(result["sentence"], question):
        return "other words of the right sentence or row"
    return "another place in the right file" if Path(result["file"]).name == question.file else "another file"


def _words(text: str) -> list[str]:
    return re.findall(r"\d+(?:[.,]\d+)*|[^\W\d_]+", text.lower())
