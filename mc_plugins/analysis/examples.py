"""Questions to show, with each system's answer in its passage."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mc_plugins.analysis.figures import LONG_SPAN_WORDS
from mc_plugins.analysis.runs import System
from mc_reader.datasets.example import Example

_EXAMPLES_OF_A_KIND = 3
_CONTEXT_CHARACTERS = 160


def example_sections(
    systems: Sequence[System], examples: Mapping[str, Example], chosen: Sequence[str]
) -> dict[str, list]:
    """The systems must have answered the same questions."""
    ids = np.array(systems[0].questions["id"])

    def column(name: str) -> NDArray:
        return np.array([system.questions[name] for system in systems])

    def spread(wanted: ArrayLike) -> list[int]:
        found = np.flatnonzero(wanted)
        return found[np.linspace(0, len(found) - 1, min(len(found), _EXAMPLES_OF_A_KIND)).astype(int)].tolist()

    sections = {
        "Chosen questions": np.flatnonzero(np.isin(ids, chosen)).tolist(),
        "The runs disagree": spread(np.ptp(column("f1"), axis=0) == 1),
        "Every run is wrong": spread(column("f1").max(axis=0) == 0),
        "End before start, if each were chosen alone": spread(
            column("crossed")[[each.chooses_ends_alone for each in systems]].any(axis=0)
        ),
        "Very long spans": spread((column("words") > LONG_SPAN_WORDS).any(axis=0)),
    }
    return {
        title: [_example(systems, examples[ids[index]], index) for index in indices]
        for title, indices in sections.items()
        if indices
    }


def _example(systems: Sequence[System], example: Example, index: int) -> dict[str, Any]:
    gold = range(example.answers[0].start, example.answers[0].end) if example.answers else range(0)
    answers = []
    for system in systems:
        found = {name: values[index] for name, values in system.questions.items()}
        parts = _marked(example.passage, range(found["start"], found["end"]), gold)
        crossed = found["crossed"] and system.chooses_ends_alone
        answers.append(found | {"name": system.name, "parts": parts, "crossed": crossed})
    golds = list(dict.fromkeys(answer.text for answer in example.answers))
    return {"id": example.id, "question": example.question, "golds": golds, "answers": answers}


def _marked(passage: str, predicted: range, gold: range) -> list[tuple[str, bool, bool]]:
    """(text, is predicted, is gold), with long stretches between the spans left out."""
    cuts = sorted({0, len(passage), predicted.start, predicted.stop, gold.start, gold.stop})
    parts = []
    for start, stop in pairwise(cuts):
        text, plain = passage[start:stop], start not in predicted and start not in gold
        if plain and len(text) > 2 * _CONTEXT_CHARACTERS:
            head = text[:_CONTEXT_CHARACTERS].rpartition(" ")[0] if start or stop == len(passage) else ""
            tail = text[-_CONTEXT_CHARACTERS:].partition(" ")[2] if stop < len(passage) else ""
            text = f"{head} [\u2026] {tail}"
        parts.append((text, start in predicted, start in gold))
    return parts
