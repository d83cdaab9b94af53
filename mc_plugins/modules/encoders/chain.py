"""Encoders one after the other."""

from typing import Optional

from allennlp.common import Lazy
from allennlp.modules import Seq2SeqEncoder
from overrides import overrides
from torch import Tensor, nn

from mc_plugins.modules.encoder import Encoder, build_encoder


@Seq2SeqEncoder.register("chain")
class Chain(Encoder):
    """Like the stock `compose`, but each encoder is told the width of the one before."""

    def __init__(self, input_dim: int, encoders: list[Lazy[Seq2SeqEncoder]]) -> None:
        built, width = [], input_dim
        for index, encoder in enumerate(encoders):
            built.append(build_encoder(encoder, width, f"encoder {index} of the chain"))
            width = built[-1].get_output_dim()
        super().__init__(input_dim, width)
        self.encoders = nn.ModuleList(built)

    @overrides(check_signature=False)
    def forward(self, inputs: Tensor, mask: Optional[Tensor] = None) -> Tensor:
        for encoder in self.encoders:
            inputs = encoder(inputs, mask)
        return inputs
