"""What a teacher made of one question."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mc_plugins.distillation.store import stored
from mc_reader.text.tokens import Tokens
from mc_reader.text.windows import Window

STATE_STEP = 1 / 8
"""States are whole multiples of this, in one byte. Their mean variance is 1."""


class Lesson(NamedTuple):
    """The first three have a row for each of the teacher's tokens in the passage, in the passage's order."""

    places: NDArray[np.int32]
    """(tokens, 2): where the token starts and ends."""
    scores: NDArray[np.float16]
    """(tokens, 2): as the answer's start, and as its end."""
    states: NDArray[np.int8]
    """(tokens, dim)"""
    question_states: NDArray[np.int8]
    """(the student's tokens in the question, dim)"""
    null_scores: NDArray[np.float16]
    """(2,): those of "no answer", or -inf from a teacher that never gives it."""

    def scores_for(self, window: Window) -> NDArray:
        """(the student's tokens, 2). A token has -inf unless both tokenizers see a word's boundary there."""
        scores = []
        sides = (window.tokens.starts, window.may_start), (window.tokens.ends, window.may_end)
        for side, (places, allowed) in enumerate(sides):
            # Several tokens have one place where a character is split into bytes: the first starts, the last ends.
            found = (self.places[:, side].searchsorted(places + side) - side).clip(0, len(self.places) - 1)
            scores.append(np.where(allowed & (self.places[found, side] == places), self.scores[found, side], -np.inf))
        return np.stack(scores, axis=1)

    def states_for(self, tokens: Tokens) -> tuple[NDArray, NDArray]:
        """The states for each of the student's tokens, and whether the teacher read it."""
        found = counterparts(tokens, self.places)
        starts, ends = self.places[found].T
        return self.states[found], (starts <= tokens.starts) & (tokens.starts < ends)


class StoredLesson(NamedTuple):
    """A lesson stays on disk until its batch is due.

    The teacher read stretches of the passage, joined: they `begin` there, and in the passage lie `shifts` further on.
    """

    file: Path
    key: bytes
    question: Tokens
    begins: NDArray
    shifts: NDArray
    no_answer: bool

    def load(self) -> Lesson:
        arrays = stored(self.file, self.key)
        places, states, asked = arrays["places"], arrays["states"], int((arrays["side"] == 0).sum())
        shifts = self.shifts[self.begins.searchsorted(places[asked:, 1:] - 1, "right") - 1]
        question_states = states[counterparts(self.question, places[:asked])]
        null_scores = arrays["null_scores"] if self.no_answer else np.full(2, -np.inf, np.float16)
        return Lesson(places[asked:] + shifts, arrays["scores"][asked:], states[asked:], question_states, null_scores)


def counterparts(tokens: Tokens, places: NDArray) -> NDArray:
    """For each of `tokens`, the one of `places` that holds its first character, or else the next one."""
    return places[:, 1].searchsorted(tokens.starts, "right").clip(max=len(places) - 1)
