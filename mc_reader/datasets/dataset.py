"""A labelled file, in any supported layout, to examples and a list of what was repaired or skipped."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from mc_reader import limits
from mc_reader.datasets.alignment import StatedAnswer, locate
from mc_reader.datasets.corrected_sheets import CorrectedSheet
from mc_reader.datasets.example import Example, Span
from mc_reader.datasets.fields import why_unusable
from mc_reader.datasets.layouts import QuestionFinder, StatedQuestion, merged
from mc_reader.datasets.records import records_in
from mc_reader.errors import InputError
from mc_reader.files import naming, read_bytes
from mc_reader.garbage_collection import garbage_collection_paused

_UNLABELLED = "no answer is given, and the question is not marked as unanswerable"


@dataclass(frozen=True, slots=True)
class Note:
    """Why the question with this id was repaired or skipped."""

    id: str
    reason: str


@dataclass
class Dataset:
    examples: list[Example] = field(default_factory=list)
    """Every question in file order, skipped ones included. A skipped one without gold texts is not unanswerable."""
    repaired: list[Note] = field(default_factory=list)
    skipped: list[Note] = field(default_factory=list)
    version_2: bool = False
    """Score by the SQuAD 2.0 rule: the file says that it is version 2.0, or has an unanswerable question."""

    def summary(self) -> str:
        passages = len({example.passage for example in self.examples})
        return (
            f"{_count(len(self.examples), 'question')} on {_count(passages, 'passage')}: "
            f"{sum(example.unanswerable for example in self.examples):,} unanswerable, "
            f"{len(self.repaired):,} repaired, {len(self.skipped):,} skipped"
        )


@garbage_collection_paused()
def read_dataset(path: str | Path, labelled: bool = True, fields: Mapping[str, str] | None = None) -> Dataset:
    """Unless `labelled`, answers are not read, so a fault in them does not matter.

    `fields` has the questions of a sheet from `mc-reader extract`, by their columns' names.
    """
    finder, sheet = QuestionFinder(labelled), CorrectedSheet(path, fields)
    questions: list[StatedQuestion] = []
    with naming(path):
        for place, record in records_in(read_bytes(path)):
            for question in () if sheet.takes(record, place) else finder.questions(record, place):
                questions.append(question)
                limits.check_limit(len(questions), limits.MAX_QUESTIONS, "the file", "questions")
        questions += sheet.questions()
        if not questions:
            raise InputError("the file holds no questions")
    questions, dataset = merged(questions), Dataset()
    for identifier, question in zip(_unique_ids(questions), questions, strict=True):
        _add(dataset, identifier, question)
    dataset.version_2 = finder.says_version_2 or any(example.unanswerable for example in dataset.examples)
    return dataset


def _unique_ids(questions: list[StatedQuestion]) -> Iterator[str]:
    """A missing id becomes `q<position>` and a repeated one `<id>#<n>`, never an id that the file uses."""
    stated = {question.id for question in questions}
    used = set()
    repeats: Counter[str] = Counter()
    for position, question in enumerate(questions, 1):
        identifier = stem = question.id or f"q{position}"
        while identifier in used or (identifier != question.id and identifier in stated):
            repeats[stem] += 1
            identifier = f"{stem}#{repeats[stem] + 1}"
        used.add(identifier)
        yield identifier


def _add(dataset: Dataset, identifier: str, stated: StatedQuestion) -> None:
    labels = stated.labels
    spans, lost, changes = [], [], [labels.repair] * bool(labels.repair)
    if stated.id and identifier != stated.id and stated.task is None:  # A task may have several questions.
        changes.append(f"the id {_quote(stated.id)} repeats an earlier one")
    for answer in labels.answers:
        if labels.unanswerable:
            changes.append(f"the answer {_quote(answer.text)} is dropped because 'is_impossible' is true")
        elif (span := locate(answer, stated.passage)) is None:
            lost.append(answer.text.strip())
            where = "only part of a word or number" if lost[-1] in stated.passage else "not"
            changes.append(f"the answer {_quote(answer.text)} is {where} in the passage")
        elif stated.passages and not any(
            part.holds(span.start, span.end) for each in stated.passages for part in each.parts
        ):
            lost.append(span.text)
            changes.append(f"the answer {_quote(answer.text)} is not inside one block or cell of the document")
        else:
            spans.append(span)
            if span.text != answer.text or answer.start not in (None, span.start):
                changes.append(_describe_repair(answer, span))
    reasons = "; ".join(dict.fromkeys(changes))
    why_skipped = (not stated.passage and labels.why_unlabelled) or why_unusable(stated.passage, stated.question)
    if not (why_skipped or spans or labels.unanswerable):
        why_skipped = reasons if lost else labels.why_unlabelled or _UNLABELLED
    if why_skipped:
        dataset.skipped.append(Note(identifier, why_skipped))
        spans, lost = [], [answer.text.strip() for answer in labels.answers]
    elif reasons:
        dataset.repaired.append(Note(identifier, reasons))
    if labels.aliases and not labels.unanswerable:
        known = {*lost, *(span.text for span in spans)}
        lost += [alias for alias in labels.aliases if alias not in known]
    texts = identifier, stated.passage, stated.question
    dataset.examples.append(
        Example(*texts, tuple(spans), tuple(lost), stated.article, bool(why_skipped), stated.passages)
    )


def _describe_repair(answer: StatedAnswer, span: Span) -> str:
    if span.text != answer.text:
        return f"the answer {_quote(answer.text)} is read as {_quote(span.text)} at {span.start}"
    return f"the answer {_quote(answer.text)} is moved from {answer.start} to {span.start}"


def _quote(text: str) -> str:
    return repr(text if len(text) <= 60 else f"{text[:57]}...")


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
