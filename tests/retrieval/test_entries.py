import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from mc_reader.documents.plain import text_passages
from mc_reader.retrieval.entries import entries_of
from mc_reader.retrieval.retriever import Effort, retrieve
from mc_reader.retrieval.words import words_of
from mc_reader.text.passage import Part, Passage
from mc_reader.text.steps import Steps

PIECES = [
    "The mill is old. ",
    "It",
    " ",
    "\n",
    "\n\n",
    "- ",
    "Key: 1,200",
    "水车",
    "é\u0301",
    "? ",
    "x" * 900,
    "A. " * 300,
]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=5), min_size=1, max_size=25).map("".join).filter(str.strip)


def places(passages, text):
    """Of the characters in which an answer may lie."""
    found = []
    for passage in passages:
        for start, end, origin in passage.parts:
            assert passage.text[start:end] == text[origin : origin + end - start]
            found += [place for place in range(origin, origin + end - start) if not text[place].isspace()]
    return found


@given(TEXTS)
def test_entries_are_short_and_lose_no_text(text):
    for passages in (text_passages(text), [Passage.whole(text)]):
        entries = [entry for passage in passages for entry in entries_of(passage)]
        assert set(places([entry.passage for entry in entries], text)) == set(places(passages, text))
        assert all(entry.ends[-1] - entry.ends[0] <= 1500 for entry in entries)


@given(TEXTS, st.sampled_from(["How old is the mill?", "What is it?", "key"]))
def test_excerpts_are_the_texts_own_words_at_their_own_offsets(text, question):
    text *= 3000 // len(text) + 1
    [retrieved] = retrieve([question], [[Passage.whole(text)]], Effort())
    assert retrieved.passages and places(retrieved.passages, text)


def test_forms_of_a_word_are_one_term():
    def terms(text):
        return words_of([text])["term"].tolist()

    assert terms("The CAFÉS' ﬁles cost 1,200") == terms("cafe\u0301 filing costs 1200") and len(terms("café 1200")) == 2
    assert len(terms("IT and it")) == 1 and terms("3.5") != terms("35")


def test_a_sentences_prior_follows_it_into_an_excerpt():
    passage = Passage("Title.\nOne. Two. Three.", (Part(7, 23, 100),))
    steps = Steps.of(passage, {0: -9.0, 7: -1.0, 12: -2.0, 17: -3.0})
    excerpt = passage.excerpt([(0, 12), (17, 23)])
    assert steps.at(excerpt, np.array([excerpt.text.index(word) for word in ("One", "Three")])).tolist() == [-1, -3]
