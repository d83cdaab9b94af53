"""The loss, against its formula written out."""

from unittest.mock import Mock

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn.functional import pad

from mc_plugins.data.rows import Row
from mc_plugins.distillation.batch_lessons import batch_lessons
from mc_plugins.distillation.lesson import STATE_STEP, Lesson
from mc_plugins.distillation.loss import Distillation
from mc_plugins.modules.encoded_text import EncodedText
from mc_plugins.modules.span_objectives import IndependentObjective, JointObjective
from mc_reader.datasets.example import Example
from mc_reader.text.tokenizer import Tokenizer
from mc_reader.text.windows import Window

(TOKENS,) = Tokenizer.for_words()(["one two three four five six"])


def text(length, real):
    return EncodedText(None, torch.arange(length).expand(2, -1) < real, None, torch.randn(2, length, 5))


@given(
    st.sets(st.integers(0, 5), min_size=1),
    st.sampled_from([1.0, 2.5]),
    st.booleans(),
    st.booleans(),
    st.integers(0, 99),
)
def test_it_is_the_formula_over_what_the_teacher_read(read, temperature, joint, declines, seed):
    torch.manual_seed(seed)
    read, chance = sorted(read), np.random.default_rng(seed)
    places = np.stack([TOKENS.starts, TOKENS.ends], axis=1)[read]
    states = (chance.integers(-9, 9, (size, 3), np.int8) for size in (len(read), 2))
    null = np.array([0.5, 1.0] if declines else [-np.inf] * 2, np.float16)
    lesson = Lesson(places, chance.normal(size=(len(read), 2)).astype(np.float16), *states, null)
    rows = [
        Row(example=Example("", "", ""), window=Window.of(TOKENS, 0, 6, 0, 6), lesson=each)
        for each in (Mock(load=lambda: lesson), None)
    ]
    scores, passage, question = torch.randn(2, 8, 2, requires_grad=True), text(8, 6), text(4, 2)
    part = Distillation(5, 5, 3, temperature, span_weight=0.5, passage_weight=2, question_weight=3)
    lessons = batch_lessons(rows, passage.mask.shape[1], question.mask.shape[1], 3)
    loss = part(scores, passage, question, lessons, JointObjective() if joint else IndependentObjective())

    first, last = torch.triu_indices(len(read), len(read))
    teacher, student = torch.tensor(lesson.scores).float() / temperature, scores[0, read] / temperature
    if declines:  # "No answer" is one more span, which the student scores 0.
        teacher, student = torch.cat([teacher, torch.tensor(null[None]) / temperature]), pad(student, (0, 0, 0, 1))
        first, last = (pad(each, (0, 1), value=len(read)) for each in (first, last))
    wanted = (teacher[first, 0] + teacher[last, 1]).softmax(0)
    student = student if joint else student.log_softmax(0)
    spans = student[first, 0] + student[last, 1]
    expected = -0.5 * temperature**2 * wanted @ (spans.log_softmax(0) if joint else spans)
    errors = part.passage_guess(passage.states[0, read]) - STATE_STEP * torch.tensor(lesson.states)
    expected += 2 * errors.square().mean(1).sum() / 6
    errors = part.question_guess(question.states[0, :2]) - STATE_STEP * torch.tensor(lesson.question_states)
    expected += 3 * errors.square().mean()
    assert loss.item() == pytest.approx(expected.item(), rel=1e-4)
    loss.backward()
    assert scores.grad.isfinite().all() and not scores.grad[1].any()
