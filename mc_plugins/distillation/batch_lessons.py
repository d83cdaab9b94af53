"""The lessons of a batch's rows, lined up with the student's tokens."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from allennlp.common.checks import ConfigurationError
from numpy.typing import NDArray

from mc_plugins.data.rows import Row


class BatchLessons(NamedTuple):
    """A score is -inf, and `read` false, wherever the teacher has nothing to say."""

    scores: NDArray[np.float32]
    """(rows, length, 2)"""
    null: NDArray[np.float32]
    """(rows,)"""
    states: NDArray[np.int8]
    """(rows, length, state_dim)"""
    read: NDArray[np.bool_]
    question_states: NDArray[np.int8]
    question_read: NDArray[np.bool_]


class TaughtRows(list[Row]):
    """A batch's metadata for another process: the rows travel without their lessons, which are already lined up."""

    def __init__(self, rows: Sequence[Row], lessons: BatchLessons) -> None:
        super().__init__(replace(row, lesson=None) for row in rows)
        self.lessons = lessons


def batch_lessons(rows: Sequence[Row], length: int, question_length: int, state_dim: int) -> BatchLessons:
    lessons = rows.lessons if isinstance(rows, TaughtRows) else _lined_up(rows, length, question_length, state_dim)
    _check_width(lessons.states, state_dim)
    return lessons


def _lined_up(rows: Sequence[Row], length: int, question_length: int, state_dim: int) -> BatchLessons:
    scores = np.full((len(rows), length, 2), -np.inf, np.float32)
    states, asked = (np.zeros((len(rows), size, state_dim), np.int8) for size in (length, question_length))
    read, asked_read = (np.zeros(each.shape[:2], bool) for each in (states, asked))
    null = np.full(len(rows), -np.inf, np.float32)
    for index, row in enumerate(rows):
        if row.lesson:
            lesson = row.lesson.load()
            _check_width(lesson.states, state_dim)
            null[index] = lesson.null_scores.sum()
            part = index, slice(len(row.window.tokens))
            scores[part] = lesson.scores_for(row.window)
            states[part], read[part] = lesson.states_for(row.window.tokens)
            if not row.reworded:
                part = index, slice(len(lesson.question_states))
                asked[part], asked_read[part] = lesson.question_states, True
    return BatchLessons(scores, null, states, read, asked, asked_read)


def _check_width(states: NDArray, state_dim: int) -> None:
    if states.shape[-1] != state_dim:
        raise ConfigurationError(f"distillation's state_dim is {state_dim}, and the teacher's {states.shape[-1]}")
