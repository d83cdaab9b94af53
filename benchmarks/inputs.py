"""The benchmarks' inputs, made from a data set."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from mc_reader.datasets.dataset import Dataset
from mc_reader.datasets.example import Example, Span
from mc_reader.datasets.squad_output import to_squad
from mc_reader.datasets.squad_scores import score_example


def spread(examples: Sequence[Example], count: int) -> list[Example]:
    """About `count` questions: all those of evenly spaced paragraphs."""
    passages = list(dict.fromkeys(example.passage for example in examples))
    kept = set(passages[:: max(len(examples) // count, 1)])
    return [example for example in examples if example.passage in kept]


def whole_articles(examples: Sequence[Example]) -> list[Example]:
    """Each question with its whole article as the passage."""
    starts: dict[str, dict[str, int]] = {}
    for example in examples:
        known = starts.setdefault(example.article, {})
        known.setdefault(example.passage, sum(len(passage) + 2 for passage in known))
    texts = {article: "\n\n".join(passages) for article, passages in starts.items()}
    moved = []
    for example in examples:
        shift = starts[example.article][example.passage]
        answers = tuple(Span(answer.text, answer.start + shift) for answer in example.answers)
        moved.append(replace(example, passage=texts[example.article], answers=answers))
    return moved


def requests(examples: Iterable[Example]) -> list[dict[str, str]]:
    return [{"id": example.id, "question": example.question, "passage": example.passage} for example in examples]


def write_requests(path: Path, examples: Iterable[Example]) -> Path:
    path.write_text("".join(json.dumps(request) + "\n" for request in requests(examples)))
    return path


def write_squad(path: Path, examples: Sequence[Example]) -> Path:
    path.write_text(json.dumps(to_squad(Dataset(list(examples)))))
    return path


def em_and_f1(answers: Iterable[str], examples: Sequence[Example], version_2: bool = False) -> tuple[float, float]:
    scores = [score_example(answer, example, version_2) for answer, example in zip(answers, examples, strict=True)]
    return 100 * fmean(em for em, _ in scores), 100 * fmean(f1 for _, f1 in scores)
