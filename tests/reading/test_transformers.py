"""Hugging Face QA models as readers, and as the checker of accurate ones. These are tiny, with random weights."""

import pickle
import shutil

import numpy as np
import pytest
import torch
import transformers

from mc_reader import InputError, Reader
from mc_reader.reading.asks import Ask
from mc_reader.reading.converted import converted
from mc_reader.reading.opening import model_source
from mc_reader.reading.options import Options
from mc_reader.text.passage import Passage
from tests.runs import DEV, python
from tests.teachers import write_teacher

MILL = "Carts came down every autumn.  Zoë Fenn built the mill in 1821. It ground barley. A flood closed it in 1907."


@pytest.fixture(scope="module", params=["Roberta", "Bert"])
def model(request, tmp_path_factory):
    return write_teacher(tmp_path_factory.mktemp("model"), request.param)


def test_scores_are_the_models_own_at_the_passages_places(model):
    coded = transformers.AutoTokenizer.from_pretrained(model)("Who built it?", MILL, return_tensors="pt")
    with torch.no_grad():
        logits = transformers.AutoModelForQuestionAnswering.from_pretrained(model)(**coded).start_logits[0].numpy()
    network = Reader.load(model).network
    (passage,), questions = network.tokenizer([MILL]), network.tokenizer(["Who built it?"])
    (start,), _ = network.score(network.encode([passage]), [0], questions)
    assert start == pytest.approx(logits[np.array(coded.sequence_ids()) == 1] - logits[0], abs=0.15)
    assert MILL.index("built") in passage.starts


def test_an_answer_does_not_depend_on_its_batch(model):
    reader, options = Reader.load(model), Options(always_answer=True)
    alone = [reader.answer_examples([example], options)[0] for example in DEV[:40:8]]
    assert reader.answer_examples(DEV[:40:8], options) == alone


def test_a_passage_and_a_question_longer_than_the_model_reads_are_answered(model):
    passage = " ".join([MILL] * 9)
    result = Reader.load(model).answer("Who built the mill " * 50, passage, always_answer=True)
    assert result["answer"] == result["answer"].strip() == passage[result["start"] : result["end"]] != ""


def test_the_checker_reads_only_the_likely_sentences_and_its_answer_is_placed_in_the_source(model, monkeypatch):
    reader, read = Reader.load(model, accurate=True), []
    encode = reader.checker.encode
    monkeypatch.setattr(reader.checker, "encode", lambda texts, alone: read.extend(texts) or encode(texts, alone))
    asks = [
        Ask(question="Who built the mill?", passages=[Passage.whole("Trout like cold water."), Passage.whole(MILL)])
    ]
    ((found,),) = reader.read(asks, Options(min_score=0.0))
    assert [tokens.text for tokens in read] == ["Zoë Fenn built the mill in 1821. "]
    assert found.source == 1 and found.text == MILL[found.start : found.end] and found.text in read[0].text
    assert reader.read(asks, Options(accurate=False))[0][0].text == "Zoë Fenn" and len(read) == 1
    assert reader.read(asks, Options(always_answer=True))[0][0].text == "Zoë Fenn" and len(read) == 1
    assert pickle.loads(pickle.dumps(reader)).accurate


@pytest.mark.parametrize(("lead", "expected"), [(0, "Zoë Fenn"), (1, "Zoë Fenn"), (7, "1821")])
def test_the_small_reader_decides_unless_the_checker_is_sure_of_another_span(model, monkeypatch, lead, expected):
    reader = Reader.load(model, accurate=True)

    def score(passages, rows, questions, alone):
        (tokens,) = passages
        year = tokens.text.index("1821")
        return lead * (tokens.starts == year)[None], lead * (tokens.ends == year + 4)[None]

    monkeypatch.setattr(reader.checker, "encode", lambda passages, alone: passages)
    monkeypatch.setattr(reader.checker, "score", score)
    result = reader.answer("Who built the mill?", f"# Mills\n\n{MILL}", min_score=0.0)
    assert result["answer"] == expected


@pytest.mark.parametrize(("needed", "expected"), [("Carts", "Zoë Fenn"), ("Trout", "")])
def test_a_sentence_that_only_the_checker_declines_is_read_again_with_its_context(model, monkeypatch, needed, expected):
    reader, read = Reader.load(model, accurate=True), []

    def score(passages, rows, questions, alone):
        (tokens,) = passages
        return [np.full((1, len(tokens)), 0.0 if needed in tokens.text else -9.0)] * 2

    monkeypatch.setattr(reader.checker, "encode", lambda passages, alone: read.extend(passages) or passages)
    monkeypatch.setattr(reader.checker, "score", score)
    assert reader.answer("Who built the mill?", MILL)["answer"] == expected
    assert [tokens.text for tokens in read] == ["Zoë Fenn built the mill in 1821. ", MILL]
    assert reader.answer("Which planet has the most moons?", MILL)["answer"] == ""
    assert len(read) == 3


def test_a_converted_folder_can_be_copied_and_needs_no_torch(model, tmp_path):
    copy = shutil.copytree(converted(str(model)), tmp_path / "copy")
    code = f"import sys, mc_reader; mc_reader.Reader.load({str(copy)!r}).answer('Who?', 'Ada.'); print(*sys.modules)"
    assert {"torch", "transformers", "huggingface_hub"}.isdisjoint(python(code).split())


def test_a_plain_reader_refuses_to_be_accurate():
    with pytest.raises(InputError, match="loaded with --accurate"):
        Reader.load().answer_examples(DEV[:1], Options(accurate=True))


@pytest.mark.parametrize("mistyped", ["reader", "./a/b", "runs/mine", "gone/model.tar.gz", "a/b/c"])
def test_a_mistyped_path_is_not_sent_to_the_hub(mistyped, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "runs").mkdir()
    assert model_source("owner/name@main") == "owner/name@main"
    with pytest.raises(InputError, match="no such folder"):
        Reader.load(mistyped)
