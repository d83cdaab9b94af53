"""Token indexers that turn a whole text into an array at once, with the functions that an exported reader uses."""

from collections.abc import Mapping
from typing import Any

import torch
from allennlp.common.checks import ConfigurationError
from allennlp.data import Token, TokenIndexer, Vocabulary
from numpy.typing import NDArray
from overrides import overrides

from mc_reader.text.features import FEATURES, padded
from mc_reader.text.tokens import Tokens

WORD_NAMESPACE = "word_vectors"


def padded_length(length: int) -> int:
    """oneDNN and cuDNN prepare a kernel for each shape that they meet. Few distinct lengths keep those cached."""
    return -(-length // 8) * 8


class ArrayIndexer(TokenIndexer):
    """Adds nothing to the vocabulary: what it knows does not depend on the training data."""

    feature: str

    def __init__(self) -> None:
        super().__init__()

    def words(self, vocabulary: Vocabulary) -> Mapping[str, int]:
        return {}

    def array(self, tokens: Tokens, vocabulary: Vocabulary) -> NDArray:
        return FEATURES[self.feature](tokens, self.words(vocabulary))

    @overrides(check_signature=False)
    def count_vocab_items(self, token: Token, counter: Any) -> None:
        return

    @overrides(check_signature=False)
    def tokens_to_indices(self, tokens: list[Token], vocabulary: Vocabulary) -> dict[str, Any]:
        raise ConfigurationError(f"the indexer 'mc_{self.feature}' needs the dataset reader 'mc_squad'")

    @overrides(check_signature=False)
    def get_padding_lengths(self, indexed_tokens: dict[str, NDArray]) -> dict[str, int]:
        return {"tokens": len(indexed_tokens["tokens"])}

    @overrides(check_signature=False)
    def as_padded_tensor_dict(self, tokens: dict[str, NDArray], padding_lengths: dict[str, int]) -> dict[str, Any]:
        return {"tokens": torch.from_numpy(padded([tokens["tokens"]], padding_lengths["tokens"])[0])}


@TokenIndexer.register("mc_words")
class WordIndexer(ArrayIndexer):
    """For the embedder `word_vectors`."""

    feature = "words"

    def words(self, vocabulary: Vocabulary) -> Mapping[str, int]:
        return vocabulary.get_token_to_index_vocabulary(WORD_NAMESPACE)


@TokenIndexer.register("mc_characters")
class CharacterIndexer(ArrayIndexer):
    """For the embedder `character_cnn`."""

    feature = "characters"


@TokenIndexer.register("mc_pieces")
class PieceIndexer(ArrayIndexer):
    """For the embedder `piece_vectors`."""

    feature = "pieces"


@TokenIndexer.register("mc_shapes")
class ShapeIndexer(ArrayIndexer):
    """For the embedder `word_shapes`."""

    feature = "shapes"
