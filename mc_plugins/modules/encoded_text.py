"""A batch of texts on its way through the model."""

from typing import NamedTuple

import torch
from torch import Tensor


class EncodedText(NamedTuple):
    ids: Tensor
    """(batch, length): equal for equal tokens."""
    mask: Tensor
    """(batch, length): false for padding."""
    vectors: Tensor
    """(batch, length, embedding_dim): from the embedder."""
    states: Tensor
    """(batch, length, dim): from the phrase layer."""

    def rows(self, index: Tensor) -> "EncodedText":
        return EncodedText(*(part.index_select(0, index) for part in self))


def masked(scores: Tensor, mask: Tensor) -> Tensor:
    """Padding gets a score whose exponential is 0, and that is still finite in half precision."""
    return torch.where(mask, scores, -3e4)
