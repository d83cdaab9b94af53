"""Fixed word vectors."""

import logging
from typing import Optional

import numpy as np
from allennlp.common.checks import ConfigurationError
from allennlp.data import Vocabulary
from allennlp.modules import TokenEmbedder
from numpy.typing import NDArray

from mc_plugins.data.indexers import WORD_NAMESPACE
from mc_plugins.data.vector_files import read_vectors
from mc_plugins.modules.embedders.frozen_table import FrozenTable, store_table, stored_table
from mc_plugins.modules.encoder import check_sizes
from mc_reader.text.features import UNKNOWN_BUCKETS, UNKNOWN_KINDS

NO_VECTORS = "none: every word gets a seeded random vector"
_SPREAD = 0.5
logger = logging.getLogger(__name__)


@TokenEmbedder.register("word_vectors")
class WordVectors(FrozenTable):
    """The first `max_words` words of `pretrained_file`, seen in training or not. Goes with the indexer `mc_words`.

    Any other word gets a seeded random vector, chosen by its hash. Those for numbers lie close together.
    `whiten` takes out what all vectors have in common, so that dot products tell words apart from the first step.
    """

    def __init__(
        self,
        vocab: Vocabulary,
        embedding_dim: int,
        pretrained_file: Optional[str] = None,
        max_words: int = 400_000,
        serialization_dir: Optional[str] = None,
        whiten: bool = False,
    ) -> None:
        check_sizes("word_vectors", embedding_dim=embedding_dim, max_words=max_words)
        if pretrained_file is None:
            known = stored_table(serialization_dir, "word_vectors")
        else:
            known = _read(pretrained_file, embedding_dim, max_words, whiten, vocab)
            store_table(serialization_dir, "word_vectors", known)
        if known.shape != (vocab.get_vocab_size(WORD_NAMESPACE), embedding_dim):
            raise ConfigurationError("the stored word vectors do not fit the stored vocabulary")
        super().__init__(np.concatenate([known, _unknown_vectors(embedding_dim)]))


def _read(path: str, dim: int, max_words: int, whiten: bool, vocab: Vocabulary) -> NDArray:
    words, table = [], np.zeros((0, dim), np.float32)
    if path != NO_VECTORS:
        vectors = read_vectors(path, max_words)
        words, table = vectors.words, vectors.table
        if table.shape[1] != dim:
            raise ConfigurationError(f"{path}: its vectors are {table.shape[1]} wide, but embedding_dim is {dim}")
        if max(table.max(), -table.min()) > np.finfo(np.float16).max:
            raise ConfigurationError(f"{path}: a value is too large for half precision")
        if vectors.capped:
            logger.warning("%s: only the first %d words are used. Raise max_words for more.", path, max_words)
        table = _whitened(table) if whiten else table
    rows = vocab.add_tokens_to_namespace(words, WORD_NAMESPACE)
    known = np.zeros((vocab.get_vocab_size(WORD_NAMESPACE), dim), np.float16)
    known[rows] = table
    return known


def _whitened(table: NDArray) -> NDArray:
    """Uncorrelated values with mean 0 in running text, if the file lists its words by frequency (Zipf's law)."""
    shares = 1 / np.arange(3, len(table) + 3, dtype=np.float32)
    shares /= shares.sum()
    centred = table - shares @ table
    variances, directions = np.linalg.eigh((centred.T * shares) @ centred)
    scales = _SPREAD / np.sqrt(variances + 0.01 * variances.mean() + 1e-12)  # A small file leaves directions empty.
    return centred @ ((directions * scales) @ directions.T)


def _unknown_vectors(dim: int) -> NDArray:
    """Stored models depend on these very numbers. NumPy promises never to change `RandomState`'s stream."""
    draw = np.random.RandomState(0).standard_normal
    own, shared = draw((UNKNOWN_KINDS, UNKNOWN_BUCKETS, dim)), draw((UNKNOWN_KINDS, 1, dim))
    shared_part = np.array([0.7, 0.7, 0.7, 0.3]).reshape(-1, 1, 1)
    vectors = shared_part * shared + np.sqrt(1 - shared_part**2) * own
    return (_SPREAD * vectors).reshape(-1, dim).astype(np.float16)
