"""Gated self-attention."""

from functools import partial
from typing import Optional

import torch
from allennlp.common.checks import ConfigurationError
from allennlp.modules import Seq2SeqEncoder
from overrides import overrides
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint

from mc_plugins.modules.chunks import in_chunks
from mc_plugins.modules.dropout import Dropout
from mc_plugins.modules.encoded_text import masked
from mc_plugins.modules.encoder import Encoder, check_sizes
from mc_plugins.modules.gate import Gate


@Seq2SeqEncoder.register("gated_self_attention")
class GatedSelfAttention(Encoder):
    """A gate, attention of the text to itself, and another gate (Yang, section 3).

    h = gate(x);  output_i = output_scale * dropout(gate(sum_j softmax_j(e_ij) h_j))

    With `similarity` "multiplicative", e_ij = h_j . W h_i. With "additive", e_ij = v . tanh(W1 h_j + W2 h_i), which is
    `hidden_dim` wide and computed for `chunk_size` values of i at a time. W starts as `sharpness` times the identity.

    The gates and the average leave little of what tells positions apart. `output_scale` changes nothing that the next
    layer can express, but lets it learn from that rest much sooner.
    """

    def __init__(
        self,
        input_dim: int,
        similarity: str = "multiplicative",
        hidden_dim: int = 64,
        chunk_size: int = 16,
        dropout: float = 0.0,
        sharpness: float = 1.0,
        output_scale: float = 1.0,
    ) -> None:
        super().__init__(input_dim, input_dim)
        check_sizes("gated_self_attention", hidden_dim=hidden_dim, chunk_size=chunk_size)
        if similarity not in ("multiplicative", "additive"):
            raise ConfigurationError(f"similarity must be 'multiplicative' or 'additive', not {similarity!r}")
        self.input_gate, self.output_gate = Gate(input_dim), Gate(input_dim)
        additive = similarity == "additive"
        self.attention = (
            _Additive(input_dim, hidden_dim, chunk_size) if additive else _Multiplicative(input_dim, sharpness)
        )
        self.dropout, self.output_scale = Dropout(dropout), output_scale

    @overrides(check_signature=False)
    def forward(self, inputs: Tensor, mask: Optional[Tensor] = None) -> Tensor:
        mask = torch.ones_like(inputs[..., 0], dtype=torch.bool) if mask is None else mask
        return self.output_scale * self.dropout(self.output_gate(self.attention(self.input_gate(inputs), mask)))

    def heat_map(self, inputs: Tensor, mask: Tensor) -> Tensor:
        """(batch, length, length): the softmax over j, for reports."""
        return masked(self.attention.scores(self.input_gate(inputs)), mask.unsqueeze(1)).softmax(-1)


class _Multiplicative(nn.Module):
    def __init__(self, dim: int, sharpness: float) -> None:
        super().__init__()
        self.query = nn.Linear(dim, dim, bias=False)
        # From a random start every position gets the same average, and what told them apart is lost.
        self.query.weight.data = sharpness * torch.eye(dim)

    def scores(self, states: Tensor) -> Tensor:
        return self.query(states) @ states.transpose(1, 2)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        head = states.unsqueeze(1)
        return nn.functional.scaled_dot_product_attention(self.query(head), head, head, mask[:, None, None], scale=1.0)[
            :, 0
        ]


class _Additive(nn.Module):
    def __init__(self, dim: int, hidden_dim: int, chunk_size: int) -> None:
        super().__init__()
        self.key, self.query = nn.Linear(dim, hidden_dim, bias=False), nn.Linear(dim, hidden_dim, bias=False)
        self.score = nn.Linear(hidden_dim, 1, bias=False)
        self.chunk_size = chunk_size

    def scores(self, states: Tensor) -> Tensor:
        """Up to a constant, which a softmax ignores: tanh(x) = 2 sigmoid(2x) - 1, and a CPU's sigmoid is faster."""
        step = partial(self._scores, 2 * self.key(states))
        if torch.is_grad_enabled():  # Or the backward pass would keep every chunk's hidden values.
            step = partial(checkpoint, step, use_reentrant=False)
        return 2 * in_chunks(step, 2 * self.query(states), self.chunk_size, dim=1)

    def _scores(self, keys: Tensor, queries: Tensor) -> Tensor:
        return self.score((keys.unsqueeze(1) + queries.unsqueeze(2)).sigmoid_()).squeeze(-1)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        return masked(self.scores(states), mask.unsqueeze(1)).softmax(-1) @ states
