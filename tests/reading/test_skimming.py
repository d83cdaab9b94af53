"""Skimming, from a model's training to an exported reader's answers."""

import numpy as np
import pytest
import torch

from mc_plugins import Reader
from mc_plugins.export.checked import export
from mc_plugins.modules.encoded_text import EncodedText
from mc_plugins.modules.skimmer import MatchingSkimmer
from mc_reader.locations import SHIPPED_READER
from mc_reader.reading.exported import load_weights
from mc_reader.reading.skimming import Skimming
from tests import runs

FILLER = "The valley has long lived from grain and from the carts that came down from the hill farms every autumn."
MILL = f"{FILLER} Tom Reed built the mill. {FILLER} Ada Fenn built the weir. {FILLER}"


def keeping(*chances):
    reader = Reader.load()
    reader.network.skimming = Skimming(
        log_probabilities=lambda passages, _: np.log([chances] * len(passages)), least_probability=0.1
    )
    return reader


def test_only_likely_sentences_are_read_and_answers_keep_their_places():
    result = keeping(0.01, 0.01, 0.01, 0.96, 0.01).answer("Who built the mill?", MILL, always_answer=True)
    assert (result["answer"], result["start"]) == ("Ada Fenn", MILL.index("Ada"))


def test_as_many_sentences_are_read_as_answers_are_wanted():
    assert keeping(0.01, 0.02, 0.01, 0.95, 0.01).answer("Who built the mill?", MILL, top_k=2)["answer"] == "Tom Reed"


def test_a_sentences_score_does_not_depend_on_padding_or_on_its_batch():
    torch.manual_seed(0)
    skimmer, passage, question = MatchingSkimmer(6, 8), torch.randn(2, 9, 6), torch.randn(2, 5, 6)
    sentences = torch.tensor([[0, 0, 1, 1, 1, 0, 0, 0, 0], [0, 0, 1, 1, 2, 2, 3, 3, 3]])

    def text(vectors, *lengths):
        return EncodedText(None, torch.arange(vectors.shape[1]) < torch.tensor(lengths)[:, None], vectors, vectors)

    alone = skimmer(text(passage[:1, :5], 5), text(question[:1, :3], 3), sentences[:1, :5])
    together = skimmer(text(passage, 5, 9), text(question, 3, 5), sentences)
    torch.testing.assert_close(together[:1, :2], alone)
    assert alone.exp().sum().item() == pytest.approx(1)


def test_a_skimmer_is_trained_alone_and_exported(tmp_path):
    run = runs.train("add_skimmer", tmp_path / "run", {"model.skimmer": {"type": "matching", "least_probability": 0.2}})
    export(str(run / "model.tar.gz"), tmp_path / "reader")
    before, after = load_weights(SHIPPED_READER), load_weights(tmp_path / "reader")
    assert all(
        np.array_equal(before[name], after[name]) for name in before if "_layer." in name and "skimmer" not in name
    )
    networks = [Reader.load(path).network for path in (run / "model.tar.gz", tmp_path / "reader")]
    texts = [networks[0].tokenizer(each) for each in ([MILL, FILLER], ["Who built the mill?", "Who?"])]
    in_torch, in_onnx = (np.exp(network.skimming.log_probabilities(*texts)) for network in networks)
    assert in_onnx == pytest.approx(in_torch, abs=1e-4) and networks[1].skimming.least_probability == 0.2
