import numpy as np
import pytest
import torch
from allennlp.common.checks import ConfigurationError
from allennlp.data import Vocabulary
from safetensors.torch import save_file

from mc_plugins.data.indexers import WordIndexer
from mc_plugins.modules.embedders.piece_vectors import PieceVectors
from mc_plugins.modules.embedders.word_vectors import WordVectors
from mc_reader.text.tokenizer import Tokenizer


@pytest.fixture
def vectors(tmp_path):
    (tmp_path / "vectors.txt").write_text("mill 1 2\nriver 3 4\nRiver 5 6\n")
    return str(tmp_path / "vectors.txt")


def embed(text, embedder, vocab):
    return embedder(torch.from_numpy(WordIndexer().array(Tokenizer.for_words()([text])[0], vocab))).tolist()


def test_a_word_gets_its_own_vector_or_that_of_its_lower_case(vectors):
    embedder = WordVectors(vocab := Vocabulary(), 2, vectors)
    assert embed("Mill river River", embedder, vocab) == [[1, 2], [3, 4], [5, 6]]
    assert not embedder.state_dict()


def test_unknown_words_match_themselves_and_not_each_other(vectors):
    first, again, other = embed("Zorv zorv quib", WordVectors(vocab := Vocabulary(), 2, vectors), vocab)
    assert first == again != other


def test_whitening_takes_out_what_all_vectors_share(tmp_path):
    chance = np.random.default_rng(0)
    table = 5 + chance.normal(size=(500, 4)) + chance.normal(size=(500, 1)) * 2
    (tmp_path / "v.txt").write_text("".join(f"w{i} {' '.join(map(str, row))}\n" for i, row in enumerate(table)))
    embedder = WordVectors(vocab := Vocabulary(), 4, str(tmp_path / "v.txt"), whiten=True)
    white, shares = np.array(embed(" ".join(f"w{i}" for i in range(500)), embedder, vocab)), 1 / np.arange(3, 503)
    assert np.average(white, 0, shares) == pytest.approx(np.zeros(4), abs=0.01)
    assert np.cov(white.T, aweights=shares) == pytest.approx(np.eye(4) / 4, abs=0.02)


@pytest.mark.parametrize("text", ["mill 1 2\n", "mill 1 2\nriver 1 2\n", "mill 1 2\nriver 3 4\n"])
def test_whitening_a_file_too_small_for_it(tmp_path, text):
    (tmp_path / "v.txt").write_text(text)
    assert WordVectors(Vocabulary(), 2, str(tmp_path / "v.txt"), whiten=True).table.abs().max() < 5


def test_the_cap_on_words_is_announced(vectors, caplog):
    embedder = WordVectors(vocab := Vocabulary(), 2, vectors, max_words=1)
    assert embed("river", embedder, vocab) != [[3, 4]]
    assert "only the first 1 words" in caplog.text


def test_a_wrong_width_names_both_widths(vectors):
    with pytest.raises(ConfigurationError, match="2 wide, but embedding_dim is 3"):
        WordVectors(Vocabulary(), 3, vectors)


def test_a_reduced_piece_table_keeps_the_cosines_of_a_low_rank_one(tmp_path):
    table = torch.randn(50, 4) @ torch.randn(4, 12)
    save_file({"encoder.embeddings.word_embeddings.weight": table}, tmp_path / "model.safetensors")
    reduced = PieceVectors(4, str(tmp_path))(torch.arange(50))
    original = torch.nn.functional.normalize(table - table.mean(0))
    np.testing.assert_allclose(reduced @ reduced.T / 4, original @ original.T, atol=3e-3)
