"""A data set as clean SQuAD JSON."""

from itertools import groupby
from operator import attrgetter
from typing import Any

from mc_reader.datasets import joined
from mc_reader.datasets.dataset import Dataset
from mc_reader.datasets.example import Example


def to_squad(dataset: Dataset) -> dict[str, Any]:
    """The questions that were not skipped, in file order, and the ids of those repaired and skipped."""
    kept = [example for example in dataset.examples if not example.skipped]
    untitled = dict.fromkeys(example.passage for example in kept if example.article == example.passage)
    titles = {passage: f"passage-{number}" for number, passage in enumerate(untitled, 1)}
    return {
        "version": "v2.0" if dataset.version_2 else "1.1",
        "data": [
            {
                "title": titles.get(article, article),
                "paragraphs": [
                    _paragraph(list(examples), dataset.version_2)
                    for _, examples in groupby(in_article, attrgetter("passage"))
                ],
            }
            for article, in_article in groupby(kept, attrgetter("article"))
        ],
        "repaired": [note.id for note in dataset.repaired],
        "skipped": [note.id for note in dataset.skipped],
    }


def _paragraph(examples: list[Example], version_2: bool) -> dict[str, Any]:
    paragraph = {"context": examples[0].passage, "qas": [_question(example, version_2) for example in examples]}
    return paragraph | {joined.KEY: joined.to_json(examples[0].passages)} if examples[0].passages else paragraph


def _question(example: Example, version_2: bool) -> dict[str, Any]:
    answers = [{"text": span.text, "answer_start": span.start} for span in example.answers]
    question: dict[str, Any] = {"id": example.id, "question": example.question, "answers": answers}
    if example.lost_answers:  # Not among `answers`, where other programs expect an offset.
        question["aliases"] = list(example.lost_answers)
    return question | {"is_impossible": not answers} if version_2 else question
