"""Questions to show, with each system's answer in its passage."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from mc_plugins.analysis.figures import LONG_SPAN_WORDS
from mc_plugins.analysis.runs import System
from mc_reader.datasets.example import Example

_EXAMPLES_OF_A_KIND = 3
_CONTEXT_CHARACTERS = 160


def example_sections(
    systems: Sequence[System], examples: Mapping[str, Example], chosen: Sequence[str]
) -> dict[str, list]:
    """The systems must have answered the same questions. Each is shown once, under the first heading that fits it."""
    asked = [examples[name] for name in systems[0].questions["id"]]
    f1, words = (np.array([system.questions[name] for system in systems]) for name in ("f1", "words"))
    crossed = [system.questions["crossed"] for system in systems if system.chooses_ends_alone]
    kinds = {
        "The runs disagree": np.ptp(f1, axis=0) == 1,
        "Every run is wrong" if len(systems) > 1 else "Wrong": f1.max(axis=0) == 0,
        "Partly right": ((f1 > 0) & (f1 < 1)).any(axis=0),
        "End before start, if each were chosen alone": np.any(crossed, axis=0),
        "Very long spans": (words > LONG_SPAN_WORDS).any(axis=0),
    }
    sections = {"Chosen questions": [index for index, example in enumerate(asked) if example.id in chosen]}
    shown = {_text(asked[index]) for index in sections["Chosen questions"]}
    for title, wanted in kinds.items():
        distinct = {_text(asked[index]): int(index) for index in np.flatnonzero(wanted)}
        sections[title] = _spread([index for text, index in distinct.items() if text not in shown])
        shown |= {_text(asked[index]) for index in sections[title]}
    return {
        title: [_example(systems, asked[index], index) for index in indices]
        for title, indices in sections.items()
        if indices
    }


def _text(example: Example) -> tuple[str, str]:
    """Data sets have the same question under several ids."""
    return example.question, example.passage


def _spread(indices: list[int]) -> list[int]:
    """The middles of equal parts. The file's first and last passages would turn up under every heading."""
    parts = np.array_split(indices, _EXAMPLES_OF_A_KIND)
    return [int(part[len(part) // 2]) for part in parts if len(part)]


def _example(systems: Sequence[System], example: Example, index: int) -> dict[str, Any]:
    """Runs that gave the same span share one copy of the passage."""
    gold = range(example.answers[0].start, example.answers[0].end) if example.answers else range(0)
    answers: dict[range, dict[str, Any]] = {}
    for system in systems:
        found = {name: values[index] for name, values in system.questions.items()}
        span = range(found["start"], found["end"])
        answer = {"f1": found["f1"], "declined": not span, "parts": _marked(example.passage, span, gold), "runs": []}
        run = {"name": system.name, "score": found["score"], "crossed": system.chooses_ends_alone and found["crossed"]}
        answers.setdefault(span, answer)["runs"].append(run)
    golds = list(dict.fromkeys(answer.text for answer in example.answers))
    ranked = sorted(answers.values(), key=lambda answer: -answer["f1"])
    return {"id": example.id, "question": example.question, "golds": golds, "answers": ranked}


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
