"""A change of width."""

from typing import Optional

from allennlp.modules import Seq2SeqEncoder
from overrides import overrides
from torch import Tensor, nn

from mc_plugins.modules.dropout import Dropout
from mc_plugins.modules.encoder import Encoder


@Seq2SeqEncoder.register("projection")
class Projection(Encoder):
    """output_i = dropout(W x_i + b) (Yan, section 4.1)."""

    def __init__(self, input_dim: int, output_dim: int, dropout: float = 0.0) -> None:
        super().__init__(input_dim, output_dim)
        self.linear = nn.Linear(input_dim, output_dim)
        self.dropout = Dropout(dropout)

    @overrides(check_signature=False)
    def forward(self, inputs: Tensor, mask: Optional[Tensor] = None) -> Tensor:
        return self.dropout(self.linear(inputs))
