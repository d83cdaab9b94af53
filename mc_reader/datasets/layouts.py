"""Finds the questions in decoded records, whichever tool nested them."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from mc_reader.datasets import joined
from mc_reader.datasets.fields import (
    ARTICLE,
    ID,
    PASSAGE,
    QUESTION,
    Fields,
    as_fields,
    as_label,
    as_list,
    as_passage,
    as_question,
    first,
    missing_field,
)
from mc_reader.datasets.labels import Labels, read_labels
from mc_reader.datasets.tools import argilla, doccano, label_studio, prodigy
from mc_reader.datasets.tools.annotation import Annotation
from mc_reader.errors import InputError
from mc_reader.text.passage import Passage

_TOOLS = (prodigy, argilla, doccano, label_studio)
_VERSION_2 = re.compile(r"(squad)?[ _-]?v?2(\.0)*", re.IGNORECASE)


class StatedQuestion(NamedTuple):
    id: str
    passage: str
    question: str
    labels: Labels
    article: str
    task: str | None = None
    """Set by a labelling tool. Equal questions on one task were labelled by several people, or have several spans."""
    passages: tuple[Passage, ...] = ()


class QuestionFinder:
    """Walks the records of one file. A record's own fields say what it is, so layouts need not be named."""

    def __init__(self, labelled: bool = True) -> None:
        self._labelled = labelled
        self.says_version_2 = False
        self._passages: dict[str, str] = {}
        self._articles = self._records = 0
        self._path: list[tuple[str, int]] = []

    def questions(self, record: object, place: str) -> Iterator[StatedQuestion]:
        try:
            yield from self._walk(record, "")
        except InputError as error:
            path = ".".join(f"{name}[{index}]" for name, index in self._path)
            raise InputError(f"{place}, in {path}: {error}" if path else f"{place}: {error}") from None

    def _walk(self, record: object, article: str) -> Iterator[StatedQuestion]:
        if isinstance(record, list):
            for item in self._items(record, ""):
                yield from self._walk(item, article)
            return
        fields = as_fields(record, "a record")
        if isinstance(fields.get("data"), dict):  # A Label Studio task.
            fields = as_fields(fields["data"], "'data'") | {
                name: fields[name] for name in ("id", "annotations", "completions") if name in fields
            }
        if isinstance(fields.get("meta"), dict):  # Prodigy and doccano keep what they do not show there.
            meta = as_fields(fields["meta"], "'meta'")
            fields = {name: meta[name] for name in (*QUESTION, *ARTICLE) if isinstance(meta.get(name), str)} | fields
        article = _article(fields) or article
        if "paragraphs" in fields:
            self._articles += 1
            for paragraph in self._items(fields["paragraphs"], "paragraphs"):
                yield from self._walk(paragraph, article or f"article-{self._articles}")
        elif "qas" in fields:
            passage = self._passage(fields)
            passages = joined.from_json(fields[joined.KEY], passage) if fields.get(joined.KEY) else ()
            for question in self._items(fields["qas"], "qas"):
                stated = self._question(as_fields(question, "a question"), passage, article)
                yield stated._replace(passages=passages) if passages else stated
        elif isinstance(fields.get("data"), list):
            self.says_version_2 |= bool(_VERSION_2.fullmatch(str(fields.get("version")).strip()))
            for item in self._items(fields["data"], "data"):
                yield from self._walk(item, "")
        elif annotations := next(filter(None, (tool.annotations(fields) for tool in _TOOLS)), None):
            self._records += 1
            for annotation in annotations:
                yield from self._annotated(annotation, article)
        elif fields.keys() != {"header"}:  # MRQA's first line.
            yield self._question(fields, self._passage(fields), article)

    def _items(self, items: object, name: str) -> Iterator[object]:
        """Keeps the path to the current item, for error messages."""
        for index, item in enumerate(as_list(items, repr(name))):
            self._path.append((name, index))
            yield item
            self._path.pop()

    def _passage(self, fields: Fields) -> str:
        if fields.keys().isdisjoint(PASSAGE):
            raise missing_field(fields, PASSAGE)
        passage = as_passage(first(fields, PASSAGE))
        return self._passages.setdefault(passage, passage)

    def _question(self, fields: Fields, passage: str, article: str) -> StatedQuestion:
        question = first(fields, QUESTION)
        if question is None and fields.keys().isdisjoint(QUESTION):
            raise missing_field(fields, QUESTION)
        labels = read_labels(fields, passage) if self._labelled else Labels([], False)
        return StatedQuestion(_id(fields), passage, as_question(question), labels, article or passage)

    def _annotated(self, annotation: Annotation, article: str) -> Iterator[StatedQuestion]:
        identifier, passage = _id(annotation.fields), self._passage(annotation.fields)
        article = _article(annotation.fields) or article or passage
        task = identifier or str(annotation.task or f"task {self._records}")
        for question, marks in annotation.questions():
            labels = annotation.labels(marks, passage) if self._labelled else Labels([], False)
            yield StatedQuestion(identifier, passage, question, labels, article, task)


def merged(questions: Iterable[StatedQuestion]) -> list[StatedQuestion]:
    """One question for all its annotations, in the place of the first."""
    found: dict[object, StatedQuestion] = {}
    for position, question in enumerate(questions):
        key = position if question.task is None else (question.task, question.passage, question.question.strip())
        if earlier := found.get(key):
            question = earlier._replace(labels=earlier.labels.merged(question.labels))
        found[key] = question
    return list(found.values())


def _id(fields: Fields) -> str:
    return as_label(first(fields, ID), "the id").strip()


def _article(fields: Fields) -> str:
    return as_label(first(fields, ARTICLE), "the title").strip()
