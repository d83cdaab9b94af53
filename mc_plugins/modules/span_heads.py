"""The slot that scores each position as the answer's start and as its end."""

from typing import Optional

import torch
from allennlp.common import Lazy, Registrable
from allennlp.modules import Seq2SeqEncoder
from overrides import overrides
from torch import Tensor, nn

from mc_plugins.modules.encoded_text import masked
from mc_plugins.modules.encoder import build_encoder, check_sizes


class SpanHead(nn.Module, Registrable):
    """It is offered `input_dim`. The model masks its scores."""

    @overrides(check_signature=False)
    def forward(self, states: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """(batch, length, dim) -> start and end scores, each (batch, length)."""
        raise NotImplementedError


@SpanHead.register("encoded_end")
class EncodedEndHead(SpanHead):
    """start = w1 . M;  end = w2 . end_layer(M) (Yan, section 3.6)."""

    def __init__(self, input_dim: int, end_layer: Lazy[Seq2SeqEncoder]) -> None:
        super().__init__()
        self.end_layer = build_encoder(end_layer, input_dim, "end_layer")
        self.start, self.end = nn.Linear(input_dim, 1), nn.Linear(self.end_layer.get_output_dim(), 1)

    @overrides(check_signature=False)
    def forward(self, states: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        return self.start(states).squeeze(-1), self.end(self.end_layer(states, mask)).squeeze(-1)


@SpanHead.register("pointwise")
class PointwiseHead(SpanHead):
    """start = w1 . h;  end = w2 . h. With `hidden_dim`, h = relu(W x + b) (Yang's baseline); else h = layer_norm(x)."""

    def __init__(self, input_dim: int, hidden_dim: Optional[int] = None) -> None:
        super().__init__()
        self.hidden: nn.Module = nn.LayerNorm(input_dim)
        if hidden_dim is not None:
            check_sizes("pointwise", hidden_dim=hidden_dim)
            self.hidden = nn.Sequential(nn.Linear(input_dim, hidden_dim), nn.ReLU())
        self.scores = nn.Linear(hidden_dim or input_dim, 2)

    @overrides(check_signature=False)
    def forward(self, states: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        start, end = self.scores(self.hidden(states)).unbind(-1)
        return start, end


@SpanHead.register("answer_pointer")
class AnswerPointerHead(SpanHead):
    """The boundary model of Wang and Jiang's Answer Pointer, which Yang's conclusion proposes.

    score_i(h) = v . tanh(V x_i + W h + b) + c;  start = score(0);  end = score(lstm(sum_i softmax_i(start) x_i))
    """

    def __init__(self, input_dim: int, hidden_dim: int = 100) -> None:
        super().__init__()
        check_sizes("answer_pointer", hidden_dim=hidden_dim)
        self.key, self.query = nn.Linear(input_dim, hidden_dim), nn.Linear(hidden_dim, hidden_dim, bias=False)
        self.score = nn.Linear(hidden_dim, 1)
        # The LSTM takes one step from a zero state, so its forget gate and recurrent weights would have no effect.
        self.lstm_gates = nn.Linear(input_dim, 3 * hidden_dim)

    @overrides(check_signature=False)
    def forward(self, states: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        keys = self.key(states)
        start = self.score(keys.tanh()).squeeze(-1)
        read = masked(start, mask).softmax(-1).unsqueeze(1) @ states
        input_gate, candidate, output_gate = self.lstm_gates(read).split(self.query.in_features, dim=-1)
        hidden = output_gate.sigmoid() * torch.tanh(input_gate.sigmoid() * candidate.tanh())
        return start, self.score((keys + self.query(hidden)).tanh()).squeeze(-1)
