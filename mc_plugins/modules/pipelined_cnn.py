"""The pipelined CNN."""

from collections.abc import Sequence
from typing import Optional

import torch
from allennlp.common.checks import ConfigurationError
from allennlp.modules import Seq2SeqEncoder
from torch import Tensor, nn

from mc_plugins.modules.convolution import convolve
from mc_plugins.modules.dropout import Dropout
from mc_plugins.modules.encoder import Encoder, check_sizes
from mc_plugins.modules.masked_batch_norm import MaskedBatchNorm


@Seq2SeqEncoder.register("pipelined_cnn")
class PipelinedCnn(Encoder):
    """Convolutions of growing width, each reading the one before (Yan, section 3.3).

    D_k = dropout(tanh(norm(conv_k(D_(k-1)))));  output = [D_1; ...; D_K]

    `norm` is "batch" or "layer". A "centred" `window` looks both ways, and a "forward" one only ahead.
    """

    def __init__(
        self,
        input_dim: int,
        num_filters: int = 25,
        kernel_sizes: Sequence[int] = (2, 3, 4, 5, 6, 7, 8, 9),
        norm: str = "batch",
        window: str = "centred",
        dropout: float = 0.0,
    ) -> None:
        check_sizes("pipelined_cnn", num_filters=num_filters, kernel_sizes=min(kernel_sizes, default=0))
        super().__init__(input_dim, num_filters * len(kernel_sizes))
        if norm not in ("batch", "layer"):
            raise ConfigurationError(f"pipelined_cnn: norm must be 'batch' or 'layer', not {norm!r}")
        if window not in ("centred", "forward"):
            raise ConfigurationError(f"pipelined_cnn: window must be 'centred' or 'forward', not {window!r}")
        self.steps = nn.ModuleList(
            _Step(num_filters if step else input_dim, num_filters, size, norm, window)
            for step, size in enumerate(kernel_sizes)
        )
        self.dropout = Dropout(dropout)

    def forward(self, inputs: Tensor, mask: Optional[Tensor] = None) -> Tensor:
        keep = torch.ones_like(inputs[..., :1]) if mask is None else mask.unsqueeze(-1).to(inputs.dtype)
        shares = keep.flatten().to(torch.promote_types(keep.dtype, torch.float32))
        shares = shares / shares.sum()
        outputs = [inputs * keep]
        for step in self.steps:
            outputs.append(self.dropout(step(outputs[-1], shares).tanh() * keep))
        return torch.cat(outputs[1:], dim=-1)


class _Step(nn.Module):
    def __init__(self, input_dim: int, num_filters: int, size: int, norm: str, window: str) -> None:
        super().__init__()
        self.convolution = nn.Conv2d(input_dim, num_filters, (1, size), bias=False)
        self.norm = MaskedBatchNorm(num_filters) if norm == "batch" else nn.LayerNorm(num_filters)
        self.before = (size - 1) // 2 if window == "centred" else 0

    def forward(self, inputs: Tensor, shares: Tensor) -> Tensor:
        weight = self.convolution.weight
        if isinstance(self.norm, nn.LayerNorm):
            return self.norm(convolve(inputs, weight, None, self.before))
        if self.training:
            return self.norm(convolve(inputs, weight, None, self.before), shares)
        scale, shift = self.norm.scale_and_shift()
        return convolve(inputs, weight * scale.view(-1, 1, 1, 1), shift, self.before)
