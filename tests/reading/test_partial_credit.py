import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mc_reader.reading.decoding import best_spans
from mc_reader.reading.partial_credit import credit


@given(st.integers(0, 10**6), st.integers(1, 13))
def test_an_answers_score_is_the_f1_that_the_network_expects_of_it(seed, length):
    chance = np.random.default_rng(seed)
    start, end = chance.normal(0, 2, (2, 1, length))
    parts = np.cumsum(chance.random((1, length)) < 0.2, axis=1)
    best, first, last = best_spans(start, end, parts)
    answer, expected = set(range(first[0], last[0] + 1)), 0
    for i in range(length):
        for j in range(i, length):
            f1 = 2 * len(answer & set(range(i, j + 1))) / (len(answer) + j + 1 - i)
            expected += f1 * np.exp((start[0, i] + end[0, j] - best[0]) / 1.3) * (parts[0, i] == parts[0, j])
    assert credit(start, end, parts, first, last, 1.3)[0] == pytest.approx(expected)
