import json

import pytest

from mc_reader.datasets.alignment import StatedAnswer, locate, text_between
from mc_reader.datasets.dataset import read_dataset
from mc_reader.datasets.example import Span
from mc_reader.datasets.squad_output import to_squad


@pytest.mark.parametrize(
    ("answer", "passage", "expected"),
    [
        (StatedAnswer("no"), "It lies north of here.", None),
        (StatedAnswer("2"), "Built in 1821.", None),
        (StatedAnswer("2"), "It weighs 2.5 kg, or 1,2 stone.", None),
        (StatedAnswer("no", 0), "The old mill lies north of here.", None),
        (StatedAnswer("no", 4), "The far north has no mill.", Span("no", 18)),
        (StatedAnswer("2"), "In 1821 it cost 2.50, for 2.", Span("2", 26)),
        (StatedAnswer("No"), "North? I said no.", Span("no", 14)),
        (StatedAnswer("Fenn"), "It is Fenn's mill.", Span("Fenn", 6)),
        (StatedAnswer("mill", 8), "Two windmills.", Span("mill", 8)),
        (StatedAnswer("mill", 7), "Two windmills.", Span("mill", 8)),
        (StatedAnswer("東京"), "彼は東京に住む。", Span("東京", 2)),
    ],
)
def test_part_of_a_word_is_the_answer_only_where_the_offset_says_so(answer, passage, expected):
    assert locate(answer, passage) == expected


@pytest.mark.parametrize(("start", "end"), [(12, 20), (14, 22)])
def test_offsets_alone_may_count_an_emoji_as_one_or_as_two(start, end):
    assert text_between(start, end, "🎉🎉 Built by Ada Fenn in 1821") == "Ada Fenn"


def test_the_clean_file_keeps_every_text_that_counts_as_right(tmp_path):
    detected = [{"text": "Ada Fenn", "char_spans": [[0, 7]]}]
    asked = {"qid": "a", "question": "Who?", "answers": ["Ada Fenn", "Mrs A. Fenn"], "detected_answers": detected}
    (tmp_path / "mrqa.jsonl").write_text(json.dumps({"context": "Ada Fenn built it.", "qas": [asked]}))
    (tmp_path / "clean.json").write_text(json.dumps(to_squad(read_dataset(tmp_path / "mrqa.jsonl"))))
    clean = read_dataset(tmp_path / "clean.json")
    assert (clean.examples[0].answers, clean.examples[0].lost_answers) == ((Span("Ada Fenn", 0),), ("Mrs A. Fenn",))
    assert not clean.repaired
