"""A `TextField` over `Tokens`."""

from collections.abc import Sequence
from copy import copy
from functools import cached_property
from typing import Any, Optional

import torch
from allennlp.common.checks import ConfigurationError
from allennlp.data import Batch, Instance, Token, TokenIndexer, Vocabulary
from allennlp.data.fields import TextField
from allennlp.data.token_indexers import PretrainedTransformerIndexer
from overrides import overrides

from mc_plugins.data.indexers import ArrayIndexer, padded_length
from mc_reader.text.features import padded
from mc_reader.text.tokens import Tokens


class TokensField(TextField):
    """Makes `Token` objects only if an indexer wants them, and is indexed once however many instances share it."""

    def __init__(self, source: Tokens, token_indexers: Optional[dict[str, TokenIndexer]] = None) -> None:
        self.source = source
        self._token_indexers = token_indexers
        self._indexed_tokens: Any = None
        self._indexed_with: Optional[Vocabulary] = None

    @property
    def tokens(self) -> tuple[Token, ...]:
        return self._tokens

    @tokens.setter
    def tokens(self, _: object) -> None:
        raise ConfigurationError("the tokens from 'mc_squad' are places in a text, and cannot be changed or removed")

    @cached_property
    def _tokens(self) -> tuple[Token, ...]:
        places = zip(self.source.words(), self.source.starts.tolist(), self.source.ends.tolist(), strict=True)
        return tuple(Token(*place) for place in places)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, TokensField):
            return NotImplemented
        return self.tokens == other.tokens

    def __len__(self) -> int:
        return len(self.source)

    @overrides(check_signature=False)
    def sequence_length(self) -> int:
        return len(self.source)

    @overrides(check_signature=False)
    def duplicate(self) -> "TokensField":
        return copy(self)

    def __getstate__(self) -> tuple[dict[str, Any], dict[str, Any]]:
        slots = {"_token_indexers": self._token_indexers, "_indexed_tokens": self._indexed_tokens}
        return {"source": self.source, "_indexed_with": None}, slots

    @overrides(check_signature=False)
    def count_vocab_items(self, counter: Any) -> None:
        if not self._has_only_arrays():
            super().count_vocab_items(counter)

    @overrides(check_signature=False)
    def index(self, vocab: Vocabulary) -> None:
        if self._indexed_with is not vocab:
            self._indexed_with = vocab
            self._indexed_tokens = {
                name: {"tokens": indexer.array(self.source, vocab)}
                if isinstance(indexer, ArrayIndexer)
                else self._stock_indices(indexer, vocab)
                for name, indexer in self.token_indexers.items()
            }

    @overrides(check_signature=False)
    def get_padding_lengths(self) -> dict[str, int]:
        """Stock indexers beside ours get the same rounded length, so that their vectors can be joined."""
        lengths = super().get_padding_lengths()
        if any(isinstance(indexer, ArrayIndexer) for indexer in self.token_indexers.values()):
            for key, length in lengths.items():
                if key.rpartition("___")[2] in ("tokens", "num_tokens", "token_characters", "mask", "offsets"):
                    lengths[key] = padded_length(length)
        return lengths

    @staticmethod
    def batched(fields: Sequence["TokensField"]) -> dict[str, dict[str, torch.Tensor]]:
        """What `Batch.as_tensor_dict` gives for these indexed fields, without a tensor for each of them."""
        if not fields[0]._has_only_arrays():
            return Batch([Instance({"text": field}) for field in fields]).as_tensor_dict()["text"]
        length = padded_length(max(map(len, fields)))
        return {
            name: {
                "tokens": torch.from_numpy(padded([field._indexed_tokens[name]["tokens"] for field in fields], length))
            }
            for name in fields[0].token_indexers
        }

    def _stock_indices(self, indexer: TokenIndexer, vocab: Vocabulary) -> Any:
        if isinstance(indexer, PretrainedTransformerIndexer):  # It would take each word for one of its own pieces.
            raise ConfigurationError(
                "with 'mc_squad', use 'pretrained_transformer_mismatched' as the indexer and the embedder, "
                "in place of 'pretrained_transformer'"
            )
        return indexer.tokens_to_indices(list(self.tokens), vocab)

    def _has_only_arrays(self) -> bool:
        return all(isinstance(indexer, ArrayIndexer) for indexer in self.token_indexers.values())


class UnpaddedField(TokensField):
    """Alone in a batch, it has one position for each token, as AllenNLP Interpret expects."""

    @overrides(check_signature=False)
    def get_padding_lengths(self) -> dict[str, int]:
        return TextField.get_padding_lengths(self)
