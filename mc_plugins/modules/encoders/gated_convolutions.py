"""Gated separable convolutions."""

from typing import Optional

from allennlp.modules import Seq2SeqEncoder
from overrides import overrides
from torch import Tensor, nn
from torch.nn.functional import silu

from mc_plugins.modules.convolution import convolve
from mc_plugins.modules.dropout import Dropout
from mc_plugins.modules.encoder import Encoder, check_sizes


@Seq2SeqEncoder.register("gated_convolutions")
class GatedConvolutions(Encoder):
    """Residual blocks that mix positions with one small filter for each channel.

    h = layer_norm(x);  x += dropout(O (silu(depthwise_conv(A h)) * B h))
    """

    def __init__(self, input_dim: int, num_layers: int = 1, kernel_size: int = 7, dropout: float = 0.0) -> None:
        super().__init__(input_dim, input_dim)
        check_sizes("gated_convolutions", num_layers=num_layers, kernel_size=kernel_size)
        self.blocks = nn.ModuleList(_Block(input_dim, kernel_size) for _ in range(num_layers))
        self.dropout = Dropout(dropout)

    @overrides(check_signature=False)
    def forward(self, inputs: Tensor, mask: Optional[Tensor] = None) -> Tensor:
        keep = 1.0 if mask is None else mask.unsqueeze(-1).to(inputs.dtype)
        for block in self.blocks:
            inputs = inputs + self.dropout(block(inputs, keep))
        return inputs


class _Block(nn.Module):
    def __init__(self, dim: int, kernel_size: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(dim)
        self.gate, self.value, self.output = (nn.Linear(dim, dim, bias=False) for _ in range(3))
        self.convolution = nn.Conv1d(dim, dim, kernel_size, groups=dim)

    def forward(self, inputs: Tensor, keep: Tensor | float) -> Tensor:
        normed = self.norm(inputs)
        weight, bias = self.convolution.weight, self.convolution.bias
        before = (self.convolution.kernel_size[0] - 1) // 2
        mixed = convolve(self.gate(normed) * keep, weight, bias, before, self.convolution.groups)
        return self.output(silu(mixed) * self.value(normed))
