"""Chooses the windows that a question is read against, and finds its answer among their tokens."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from mc_plugins.data.rows import NO_ANSWER, UNLABELLED, Row
from mc_reader.datasets.example import Example
from mc_reader.text.tokens import Tokens
from mc_reader.text.windowed_text import WindowedText
from mc_reader.text.windows import Window

Labelled = tuple[Row, int, int]
"""A row with the first and last token of its answer."""


def label(
    example: Example, document: WindowedText, question: Tokens, keep: int | None, new_row: Callable[..., Row]
) -> list[Labelled]:
    """A row for every window or, for training, for the answer's window and the `keep` - 1 most like the question."""
    windows, priors = document.windows, document.priors(question)
    home, gold = priors.index(max(priors)), None
    first = last = NO_ANSWER
    if example.answers:
        passage = document.tokens
        first, last = passage.covering(example.answers[0].start, example.answers[0].end)
        gold = int(passage.starts[first]), int(passage.ends[last])
        home = document.owner(first)
        window = windows[home]
        if keep and last >= window.offset + len(window.tokens):
            # An answer longer than the overlap: in training its window grows to hold it.
            grown = Window.of(passage, window.offset, last + 1, window.offset, last + 1)
            windows = [grown if other is window else other for other in windows]
        first, last = first - window.offset, min(last - window.offset, len(windows[home].tokens) - 1)
    chosen = list(range(len(windows)))
    if keep and len(windows) > keep:
        by_overlap = np.argsort(-document.bm25(question), kind="stable")[:keep].tolist()
        chosen = [home, *(index for index in by_overlap if index != home)][:keep]
    shared = {"example": example, "windows": len(chosen), "gold": gold}
    rows = [new_row(window=windows[index], prior=priors[index], home=index == home, **shared) for index in chosen]
    return [
        (row, first, last) if row.home and row.labelled and not example.skipped else (row, UNLABELLED, UNLABELLED)
        for row in rows
    ]


def with_distractor(labelled: list[Labelled], distractor: Window) -> list[Labelled]:
    extra = (
        replace(labelled[0][0], window=distractor, prior=0.0, source=1, home=False, lesson=None),
        UNLABELLED,
        UNLABELLED,
    )
    return [(replace(row, windows=row.windows + 1), first, last) for row, first, last in (*labelled, extra)]


def unanswerable(example: Example, window: Window, kind: str) -> Labelled:
    asked = Example(f"{example.id} (of {kind} passage)", window.tokens.text, example.question)
    return Row(example=asked, window=window, version_2=True), NO_ANSWER, NO_ANSWER
