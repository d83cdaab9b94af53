import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mc_reader.reading.decoding import best_spans, log_mass, spans_by_score

score = st.one_of(st.integers(-4, 4).map(float), st.just(-math.inf))
positions = st.lists(st.tuples(score, score), min_size=1, max_size=9).map(lambda pairs: np.array(pairs).T)


def brute_force(start, end):
    spans = [(start[i] + end[j], i, j) for i in range(len(start)) for j in range(i, len(end))]
    return [span for span in spans if span[0] > -math.inf]


@given(positions)
def test_the_best_span_is_the_best_of_all_spans(scores):
    spans = brute_force(*scores)
    best = tuple(column[0] for column in best_spans(*scores[:, None]))
    assert (best in spans and best[0] == max(spans)[0]) if spans else best[0] == -math.inf


@given(positions)
def test_every_span_comes_once_and_in_order(scores):
    found = list(spans_by_score(*scores))
    assert sorted(found) == sorted(brute_force(*scores))
    assert [span[0] for span in found] == sorted((span[0] for span in found), reverse=True)


@given(positions)
def test_the_mass_sums_all_spans(scores):
    expected = sum(math.exp(span[0]) for span in brute_force(*scores))
    assert math.exp(log_mass(*scores[:, None])[0]) == pytest.approx(expected)
