import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mc_reader.reading.decoding import best_spans, boundary_masses, log_mass, without
from mc_reader.reading.ranking import Calibration, Ranking
from mc_reader.reading.window_spans import Reading, rank
from mc_reader.text.tokenizer import Tokenizer
from mc_reader.text.windows import Window

score = st.one_of(st.integers(-4, 4).map(float), st.just(-math.inf))


@st.composite
def rows(draw):
    start, end, cuts = np.array(draw(st.lists(st.tuples(score, score, st.booleans()), min_size=1, max_size=9)), float).T
    return start[None], end[None], cuts.cumsum().astype(int)[None]


def brute_force(start, end, parts, longest=None):
    (start,), (end,), (parts,) = start, end, parts
    pairs = [(i, j) for i in range(len(start)) for j in range(i, len(end)) if parts[i] == parts[j]]
    return [(start[i] + end[j], i, j) for i, j in pairs if start[i] + end[j] > -math.inf and j - i < (longest or 99)]


@given(rows(), st.none() | st.integers(1, 10))
def test_the_best_span_is_the_best_of_all_that_are_short_enough_and_inside_a_part(row, longest):
    spans = brute_force(*row, longest)
    best = tuple(column[0] for column in best_spans(*row, longest))
    assert (best in spans and best[0] == max(spans)[0]) if spans else best[0] == -math.inf


@given(rows(), st.integers(0, 8), st.integers(0, 3))
def test_taking_a_span_leaves_just_those_that_do_not_overlap_it(row, first, more):
    left = brute_force(*without(*row, np.array([first]), np.array([first + more])))
    assert left == [span for span in brute_force(*row) if span[2] < first or span[1] > first + more]


@given(rows())
def test_the_mass_sums_all_spans(row):
    assert math.exp(log_mass(*row)[0]) == pytest.approx(sum(math.exp(span[0]) for span in brute_force(*row)))


@given(rows())
def test_a_boundary_has_the_mass_of_the_spans_that_start_or_end_there(row):
    spans, places = brute_force(*row), range(row[0].shape[1])
    for side, masses in enumerate(boundary_masses(*(each[0] for each in row)), 1):
        expected = [sum(math.exp(span[0]) for span in spans if span[side] == place) for place in places]
        assert np.exp(masses).tolist() == pytest.approx(expected)


def test_full_stops_do_not_add_up_to_an_answer():
    (tokens,) = Tokenizer.for_words()(["Ada. Tom. Ann. Eve."])
    scores, ranking = np.array([[1.0, 0.9, -9, 0.9, -9, 0.9, -9, 0.9]]), Ranking(Calibration())
    rank([Reading(ranking, Window.of(tokens, 0, 8, 0, 8))], scores, scores)
    assert ranking.answers()[0][0].text == "Ada"
