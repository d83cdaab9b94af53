"""The gate."""

from typing import Optional

from allennlp.modules import Seq2SeqEncoder
from overrides import overrides
from torch import Tensor, nn

from mc_plugins.modules.encoder import Encoder


@Seq2SeqEncoder.register("gate")
class Gate(Encoder):
    """output_i = sigmoid(W x_i) * x_i (Yang, section 3)."""

    def __init__(self, input_dim: int) -> None:
        super().__init__(input_dim, input_dim)
        self.linear = nn.Linear(input_dim, input_dim, bias=False)

    @overrides(check_signature=False)
    def forward(self, inputs: Tensor, mask: Optional[Tensor] = None) -> Tensor:
        return self.linear(inputs).sigmoid() * inputs
