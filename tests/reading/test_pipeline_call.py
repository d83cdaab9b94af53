"""Programs that were written for transformers' question-answering pipeline."""

import numpy as np
import pytest

from mc_reader import InputError, Reader

MILL = "The mill was built by Ada Fenn in 1821. It ground barley for the whole of the lower valley."
WHO, WHEN = "Who built the mill?", "When was the mill built?"
PAIRS = [{"question": WHO, "context": MILL}, {"question": WHEN, "context": MILL}]


@pytest.fixture(scope="module")
def reader():
    return Reader.load()


def shape(result):
    return list(map(shape, result)) if isinstance(result, list) else result["answer"]


def test_a_result_has_the_pipelines_keys_and_nothing_else(reader):
    result = reader(question=WHO, context=MILL)
    assert result == {"score": reader.answer(WHO, MILL)["score"], "start": 22, "end": 30, "answer": "Ada Fenn"}
    assert list(map(type, result.values())) == [float, int, int, str]


@pytest.mark.parametrize(
    ("inputs", "keywords", "expected"),
    [
        ((), {"question": [WHO, WHEN], "context": MILL}, ["Ada Fenn", "1821"]),
        ((), {"question": [WHO, WHO], "context": [MILL, "Tom Reed built the mill."]}, ["Ada Fenn", "Tom Reed"]),
        ((), {"question": np.array([WHO, WHEN]), "context": (MILL, MILL)}, ["Ada Fenn", "1821"]),
        ((), {"question": [WHO], "context": [MILL]}, "Ada Fenn"),
        ((), {"question": [], "context": []}, []),
        ((), {"question": WHO, "context": MILL, "doc_stride": 128, "batch_size": 8, "top_k": None}, "Ada Fenn"),
        ((WHO, MILL), {}, "Ada Fenn"),
        ((PAIRS[0],), {}, "Ada Fenn"),
        (PAIRS, {}, ["Ada Fenn", "1821"]),
        ((PAIRS,), {}, ["Ada Fenn", "1821"]),
        (((pair for pair in PAIRS),), {}, ["Ada Fenn", "1821"]),
    ],
)
def test_each_form_of_input_gives_the_pipelines_shape(reader, inputs, keywords, expected):
    assert shape(reader(*inputs, **keywords)) == expected


def test_top_k_gives_each_question_a_list_unless_there_is_only_one_answer(reader):
    who, when = reader(question=[WHO, WHEN], context=MILL, top_k=3)
    assert (len(who), who[0]["answer"], len(when), when[0]["answer"]) == (3, "Ada Fenn", 3, "1821")
    assert who[0]["score"] > who[1]["score"] >= who[2]["score"]
    assert shape(reader(question=WHO, context=MILL, topk=3)) == shape(who)
    assert shape(reader(question=WHO, context="Ada", top_k=3)) == "Ada"


def test_no_answer_is_given_only_if_it_is_asked_for(reader):
    unrelated = {"question": "Which planet has the largest moon?", "context": MILL}
    assert reader(**unrelated)["answer"]
    declined = reader(**unrelated, handle_impossible_answer=True)
    assert (declined["answer"], declined["start"], declined["end"]) == ("", 0, 0) and declined["score"] > 0.5
    assert reader(question=WHO, context=MILL, handle_impossible_answer=True)["answer"] == "Ada Fenn"
    assert reader(question=WHO, context=MILL, min_score=1.0)["answer"] == ""


def test_max_answer_len_bounds_the_answer(reader):
    asked = {"question": "Who did the mill grind barley for?", "context": MILL}
    assert len(reader(**asked, max_answer_len=2)["answer"].split()) <= 2 < len(reader(**asked)["answer"].split())


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"question": WHO}, "both question and context"),
        ({"question": [WHO, WHEN], "context": [MILL]}, "do not pair up"),
        ({"question": [WHO, WHEN], "context": [MILL, ""]}, "request 1: the passage is empty"),
        ({"question": WHO, "context": MILL, "top_k": 0}, "top_k must be"),
        ({"question": WHO, "context": MILL, "max_answer_len": 0}, "longest answer"),
    ],
)
def test_mistakes_are_value_errors_as_they_were(reader, keywords, cause):
    with pytest.raises(ValueError, match=cause) as raised:
        reader(**keywords)
    assert raised.type is InputError


def test_an_unknown_keyword_is_pointed_out_but_does_not_stop_a_program(reader):
    with pytest.warns(match="no use for truncation") as caught:
        assert reader(question=WHO, context=MILL, truncation=True)["answer"] == "Ada Fenn"
    assert caught[0].filename == __file__
