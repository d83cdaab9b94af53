"""The shipped reader, through the Python interface."""

import json
import pickle
import shutil
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mc_plugins import InputError, Reader
from mc_reader.locations import SHIPPED_READER
from mc_reader.reading.asks import Ask
from mc_reader.reading.options import Options
from mc_reader.text.passage import Part, Passage
from tests.runs import CASES, DEV, python

READER = Reader.load()
MILL = "The mill at Corvel was built by Ada Fenn in 1821. It ground barley until a flood closed it in 1907."


def case(name):
    return json.loads((CASES / "predict" / f"{name}.jsonl").read_text(encoding="utf-8"))


def test_it_answers_and_knows_when_it_cannot():
    assert READER.answer("Who built the mill?", MILL)["answer"] == "Ada Fenn"
    assert READER.answer("When was the mill closed?", MILL)["answer"] == "1907"
    nothing = READER.answer("Which enzyme digests starch in human saliva?", MILL)
    assert (nothing["answer"], nothing["start"], nothing["end"]) == ("", 0, 0)


@pytest.mark.parametrize(
    ("name", "answer", "start"), [("emoji_cjk", "Wendlow Gate", 39), ("long_passage", "Ottilie Brannoch", 17992)]
)
def test_offsets_are_code_points_and_the_last_paragraph_is_read(name, answer, start):
    (result,) = READER.answer_batch([case(name)])
    assert (result["answer"], result["start"]) == (answer, start)


@given(st.text(min_size=1, max_size=60).filter(str.strip), st.text(min_size=1, max_size=20).filter(str.strip))
def test_any_text_gives_distinct_answers_with_exact_offsets_and_probabilities(passage, question):
    answers = READER.answer(question, passage, top_k=5)["answers"]
    assert all(passage[each["start"] : each["end"]] == each["answer"] for each in answers)
    assert len({each["answer"] for each in answers}) == len(answers)
    scores = [each["score"] for each in answers]
    of_spans = [each["score"] for each in answers if each["answer"]]
    assert of_spans == sorted(of_spans, reverse=True) and min(scores) >= 0 and sum(scores) <= 1 + 1e-6


def test_the_n_best_do_not_overlap_and_begin_with_the_one_best():
    long = case("long_passage")
    answers = READER.answer(long["question"], long["passage"], top_k=30)["answers"]
    assert len({each["answer"] for each in answers}) == 30
    places = sorted((each["start"], each["end"]) for each in answers)
    assert all(end <= start for (_, end), (start, _) in pairwise(places))
    assert READER.answer(long["question"], long["passage"]) == pytest.approx({"id": None, **answers[0]}, abs=1e-3)


def test_the_same_answer_in_several_places_adds_up():
    once, five_times = (READER.search(["Who built the mill?"], [MILL] * copies)[0] for copies in (1, 5))
    assert five_times == once | {"score": pytest.approx(once["score"], abs=0.01)}


def test_the_caller_can_say_when_to_decline():
    unrelated = "Which enzyme digests starch in human saliva?"
    assert READER.answer(unrelated, MILL, always_answer=True)["answer"]
    assert READER.answer(unrelated, MILL, min_score=0)["answer"]
    score = READER.answer("Who built the mill?", MILL)["score"]
    assert READER.answer("Who built the mill?", MILL, min_score=score - 0.001)["answer"] == "Ada Fenn"
    assert READER.answer("Who built the mill?", MILL, min_score=score + 0.001)["answer"] == ""


@pytest.mark.parametrize(
    "line", (CASES / "spans.jsonl").read_text(encoding="utf-8").splitlines(), ids=lambda line: line[8:20]
)
def test_values_are_whole_and_questions_may_be_typed_carelessly(line):
    request = json.loads(line)
    assert request["answer"] in READER.answer(request["question"], request["passage"])["answer"]


def test_an_answer_lies_in_one_part_and_counts_in_the_source():
    passage = Passage("Builder of the mill: Ada Fenn in 1821", (Part(21, 24, 100), Part(25, 37, 200)))
    (found,) = READER.read(
        [Ask(question="Who built the mill?", passages=[passage])], Options(top_k=9, always_answer=True)
    )
    assert {("Ada", 100), ("Fenn", 200)} <= {(each.text, each.start) for each in found}
    assert all(each.text in "Ada" or each.text in "Fenn in 1821" for each in found)


def test_a_pickle_is_small_and_loads_the_model_again():
    pickled = pickle.dumps(READER)
    assert len(pickled) < 1000
    assert pickle.loads(pickled).answer("Who built the mill?", MILL) == READER.answer("Who built the mill?", MILL)


def test_passages_compete_and_only_the_likely_ones_are_encoded_once(monkeypatch):
    passages, encoded, encode = [*dict.fromkeys(example.passage for example in DEV), MILL], [], READER.network.encode
    monkeypatch.setattr(READER.network, "encode", lambda texts, alone: encoded.extend(texts) or encode(texts, alone))
    results = READER.search(["Who built the mill at Corvel?"] * 70, passages)
    assert {(result["answer"], result["source"]) for result in results} == {("Ada Fenn", len(passages) - 1)}
    assert len(encoded) == len({each.text for each in encoded}) < len(passages) / 4


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((" ", MILL), "question is blank"),
        (("Who?", None), "passage is empty"),
        (("Who?", MILL, 0), "top_k must be"),
        (("Who? " * 201, MILL), "limit of 1,000 characters"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(InputError, match=message):
        READER.answer(*arguments)


def test_answering_imports_neither_torch_nor_allennlp():
    code = "import sys; from mc_plugins import Reader; Reader.load().answer('Who?', 'Ada.'); print(*sys.modules)"
    assert {"torch", "allennlp", "transformers"}.isdisjoint(python(code).split())


@pytest.mark.parametrize("name", ["reader.json", "tokenizer.json", "encoder.onnx", "scorer.onnx", "table_0.npy"])
def test_a_cut_off_or_missing_file_is_refused(name, tmp_path):
    folder = shutil.copytree(SHIPPED_READER, tmp_path / "reader")
    (folder / name).write_bytes((folder / name).read_bytes()[:-40])
    with pytest.raises(InputError, match="damaged or cut off"):
        Reader.load(folder)
    (folder / name).unlink()
    with pytest.raises(InputError, match=f"has no file {name}"):
        Reader.load(folder)


def test_a_later_format_an_oversized_file_and_a_pickled_table_are_refused(tmp_path):
    import numpy as np

    folder = shutil.copytree(SHIPPED_READER, tmp_path / "reader")
    with (folder / "scorer.onnx").open("ab") as file:
        file.truncate(2**31 + 1)
    with pytest.raises(InputError, match=r"scorer\.onnx is over the limit"):
        Reader.load(folder)
    np.save(folder / "table_0.npy", np.array([{}], object))
    with pytest.raises(InputError, match="Python objects"):
        Reader.load(folder)
    (folder / "reader.json").write_text('{"format_version": 2}')
    with pytest.raises(InputError, match="needs a newer mc-plugins"):
        Reader.load(folder)


@pytest.mark.parametrize(
    ("questions", "passages", "message"),
    [(["Who?", "When?", " "], [MILL], "question is blank"), (["Who?"], [MILL, None], "passage is empty")],
)
def test_search_checks_every_question_and_passage(questions, passages, message):
    with pytest.raises(InputError, match=message):
        READER.search(questions, passages)


@pytest.mark.parametrize("top_k", [2, 10])
def test_a_full_stop_is_not_among_the_best_answers(top_k):
    answers = READER.answer("Who built the mill?", "The mill was built by Ada Fenn.", top_k)["answers"]
    assert len(answers) > 1 and all(answer["answer"].strip(".") for answer in answers)


def test_search_says_which_passage_or_question_is_faulty():
    with pytest.raises(InputError, match="passage 1: the passage is empty"):
        READER.search(["Who?"], [MILL, ""])
    with pytest.raises(InputError, match="question 1: the question is blank"):
        READER.search(["Who?", " "], [MILL])
