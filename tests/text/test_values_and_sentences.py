import pytest
from hypothesis import given
from hypothesis import strategies as st

from mc_reader.text import shapes
from mc_reader.text.questions import standard_form
from mc_reader.text.sentences import sentence_around
from mc_reader.text.tokenizer import Tokenizer
from mc_reader.text.values import whole_values

VALUES = [
    *("-12.5", "−3", "+4.5%", "$1,200.50", "-€40", "1 250 000", "6.02e-23", "3/4", "09:30", "2026-03-14", "14.03.2026"),
    *("+1 555 010 0199", "+44 (0)20 7946 0000", "(555) 010-0199", "555-010-0199", "020 7946 0000"),
    *(
        "ada.fenn+mill@corvel.example.org",
        "https://example.org/a_(b)?c=1&d=2#e",
        "www.example.org/mill",
        "example.org:8080",
    ),
    *("/etc/mill/app.conf", "~/.config/mill", "../notes.txt", "docs/index.md", r"C:\Program Files\Mill\mill.exe"),
    *("2.13.0", "example.org:8080", "v1.2.3-rc1", "10.0.0.1/24", "INV-2026-0042", "max_tokens", "--dry-run"),
    "XX00 1234 5678 9012 34",
]


@pytest.mark.parametrize("value", VALUES)
@pytest.mark.parametrize("sentence", ["It is {}.", "{}", "Use ({}), and no other", "First,\n{} comes"])
def test_a_value_is_whole_from_any_of_its_characters(value, sentence):
    text, start = sentence.format(value), sentence.index("{")
    for place in range(start, start + len(value)):
        assert whole_values(text, place, place + 1) == (start, start + len(value))


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("It ran 1914-1918.", "1914"),
        ("It ran 1914-1918.", "1918"),
        ("They won 24–10.", "10"),
        ("A 12-year lease", "12"),
        ("The Kelby-based firm", "Kelby"),
        ("For wheat and/or barley", "barley"),
        ("It closed in 1907.The weir stands.", "1907"),
        ("In 1821, 300 came.", "300"),
        ("In 1821 300 came.", "300"),
        ("- 40 sacks", "40"),
    ],
)
def test_neighbours_are_not_taken_for_one_value(text, answer):
    place = text.index(answer), text.index(answer) + len(answer)
    assert whole_values(text, *place) == place


@pytest.mark.parametrize("typed", ["Who built it", "WHO BUILT IT?", " Who  built\nit. ", "Who built it?"])
def test_a_question_has_one_standard_form(typed):
    assert standard_form(typed) == "Who built it?"


def test_an_answer_is_shown_in_its_whole_sentences():
    text = "It rained. Ada paid approx. ten pounds! Then she left.  It cleared."
    assert text[slice(*sentence_around(text, 11, 14))] == "Ada paid approx. ten pounds!"
    assert text[slice(*sentence_around(text, 32, 44))] == "Ada paid approx. ten pounds! Then she left."


@given(st.text("aA1 \n.?", min_size=1, max_size=30).filter(str.strip))
def test_tokens_and_characters_agree_on_sentences(text):
    (tokens,) = Tokenizer.for_words()([text])
    assert (
        tokens.starts[tokens.shapes & shapes.SENTENCE_START > 0][1:].tolist() == shapes.sentence_starts(text).tolist()
    )
