"""Self-attention with a distance penalty."""

from typing import Optional

import torch
from allennlp.common.checks import ConfigurationError
from allennlp.modules import Seq2SeqEncoder
from overrides import overrides
from torch import Tensor, nn

from mc_plugins.modules.dropout import Dropout
from mc_plugins.modules.encoded_text import masked
from mc_plugins.modules.encoder import Encoder


@Seq2SeqEncoder.register("near_self_attention")
class NearSelfAttention(Encoder):
    """Residual self-attention with one head for each of `slopes`. It needs no position vectors.

    h = layer_norm(x);  e_ij = Q h_i . K h_j / sqrt(head_dim) - slope |i - j|
    x_i += dropout(O sum_j softmax_j(e_ij) V h_j)
    """

    slopes: Tensor

    def __init__(self, input_dim: int, slopes: Optional[list[float]] = None, dropout: float = 0.0) -> None:
        super().__init__(input_dim, input_dim)
        slopes = slopes or [0.1, 0.01]
        if input_dim % len(slopes):
            raise ConfigurationError(f"near_self_attention: {len(slopes)} heads do not divide the width {input_dim}")
        self.register_buffer("slopes", torch.tensor(slopes, dtype=torch.float32).view(-1, 1, 1), persistent=False)
        self.norm = nn.LayerNorm(input_dim)
        self.query, self.key, self.value, self.output = (nn.Linear(input_dim, input_dim, bias=False) for _ in range(4))
        self.dropout = Dropout(dropout)

    @overrides(check_signature=False)
    def forward(self, inputs: Tensor, mask: Optional[Tensor] = None) -> Tensor:
        query, key, value, bias = self._heads(inputs, mask)
        attended = nn.functional.scaled_dot_product_attention(query, key, value, bias.to(query.dtype))
        return inputs + self.dropout(self.output(attended.transpose(1, 2).flatten(2)))

    def heat_map(self, inputs: Tensor, mask: Tensor) -> Tensor:
        """(batch, length, length): the heads' mean weights, for reports."""
        query, key, _, bias = self._heads(inputs, mask)
        return (query @ key.mT * query.shape[-1] ** -0.5 + bias).softmax(-1).mean(1)

    def _heads(self, inputs: Tensor, mask: Optional[Tensor]) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        normed = self.norm(inputs)
        heads = len(self.slopes)
        shape = (inputs.shape[0], -1, heads, self._input_dim // heads)
        query, key, value = (part(normed).view(shape).transpose(1, 2) for part in (self.query, self.key, self.value))
        places = torch.arange(inputs.shape[1], device=inputs.device).float()
        bias = (places - places.unsqueeze(1)).abs() * -self.slopes
        if mask is not None:
            bias = bias + masked(torch.zeros_like(places), mask[:, None, None])
        return query, key, value, bias
