import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mc_reader.locations import SHIPPED_READER
from mc_reader.text import shapes
from mc_reader.text.bm25 import Bm25
from mc_reader.text.tokenizer import Tokenizer
from mc_reader.text.windows import Windowing

WORDS = Tokenizer.for_words()
PIECES = Tokenizer((SHIPPED_READER / "tokenizer.json").read_text(encoding="utf-8"))
both = pytest.mark.parametrize("tokenizer", [WORDS, PIECES], ids=["words", "pieces"])
BITS = [
    "Quorvel",
    " ",
    "a",
    ". ",
    "\n\n",
    "\r\n",
    "1,200",
    "é",
    "e\u0301",
    "😀",
    "東京",
    "\u200b",
    "[PAD]",
    "'s",
    "한",
    "-",
]
texts = st.one_of(st.lists(st.sampled_from(BITS), max_size=120).map("".join), st.text(max_size=40))


def test_words_numbers_and_possessives():
    (tokens,) = WORDS(["Ada’s mill-race cost 1,200.50 crowns,3 don't 東京 cafe\u0301."])
    assert "|".join(tokens.words()) == "Ada|’s|mill|-|race|cost|1,200.50|crowns|,|3|don|'|t|東|京|cafe\u0301|."


@both
@given(st.lists(texts, min_size=1, max_size=4))
def test_tokens_lie_in_order_and_do_not_depend_on_other_texts(tokenizer, batch):
    for text, tokens in zip(batch, tokenizer(batch), strict=True):
        assert (np.diff(tokens.starts) >= 0).all()
        assert ((tokens.starts <= tokens.ends) & (tokens.ends <= len(text))).all()
        assert tokens.ids.all() and tokens.shapes.all()
        (alone,) = tokenizer([text])
        assert (alone.words(), alone.shapes.tolist()) == (tokens.words(), tokens.shapes.tolist())


@both
@given(texts)
def test_no_span_starts_or_ends_inside_a_word(tokenizer, text):
    def in_word(character):
        return unicodedata.category(character)[0] in "LMN" and ord(character) < 0x2E80

    for window in Windowing(16, 4)(tokenizer([text])[0]):
        for place in (*window.tokens.starts[window.may_start], *window.tokens.ends[window.may_end]):
            assert not (0 < place < len(text) and in_word(text[place - 1]) and in_word(text[place]))


@both
@given(texts, st.integers(1, 5), st.integers(4, 9))
def test_each_word_starts_spans_in_one_window_which_runs_on_by_the_overlap(tokenizer, text, overlap, times):
    (tokens,) = tokenizer([text])
    owners = np.zeros(len(tokens), int)
    for window in Windowing(times * overlap, overlap)(tokens):
        assert len(window.tokens) <= times * overlap
        for place in window.offset + np.flatnonzero(window.may_start):
            owners[place] += 1
            assert window.offset + len(window.tokens) >= min(place + overlap + 1, len(tokens))
    assert owners.tolist() == ((tokens.shapes & shapes.INSIDE_WORD == 0) & (tokens.starts < tokens.ends)).tolist()


@both
def test_a_text_of_many_blocks_loses_no_token(tokenizer):
    sentence = "The miller Quorvel paid 1,200 crowns. "
    one, many = tokenizer([sentence, sentence * 8000])
    assert many.words() == one.words() * 8000
    assert many.shapes.tolist() == one.shapes.tolist() * 8000


def test_rare_shared_words_count_most():
    *windows, question = WORDS(["the old mill", "the old weir", "the Old bridge of the town", "Where is the WEIR?"])
    scores = Bm25(windows)(question)
    assert scores[1] == 0 and scores[0] < -0.5 and scores[2] < -0.5
