"""The pipelined CNN."""

from collections.abc import Sequence
from typing import Optional

import torch
from allennlp.common.checks import ConfigurationError
from allennlp.modules import Seq2SeqEncoder
from overrides import overrides
from torch import Tensor, nn

from mc_plugins.modules.convolution import convolve, convolve_wide
from mc_plugins.modules.dropout import Dropout
from mc_plugins.modules.encoder import Encoder, check_sizes
from mc_plugins.modules.encoders.masked_batch_norm import MaskedBatchNormTanh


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
        self.num_filters = num_filters
        self.weights = nn.ParameterList(
            nn.Conv1d(num_filters if step else input_dim, num_filters, size).weight
            for step, size in enumerate(kernel_sizes)
        )
        self.befores = [(size - 1) // 2 if window == "centred" else 0 for size in kernel_sizes]
        kind = MaskedBatchNormTanh if norm == "batch" else _LayerNormTanh
        self.norms = nn.ModuleList(kind(num_filters) for _ in kernel_sizes)
        self.dropout = Dropout(dropout)

    @overrides(check_signature=False)
    def forward(self, inputs: Tensor, mask: Optional[Tensor] = None) -> Tensor:
        keep = torch.ones_like(inputs[..., :1]) if mask is None else mask.unsqueeze(-1).to(inputs.dtype)
        keep_each = keep.repeat(1, 1, self.num_filters)
        outputs: list[Tensor] = []
        for weight, before, norm in zip(self.weights, self.befores, self.norms, strict=True):
            filtered = (
                convolve(outputs[-1], weight, None, before) if outputs else convolve_wide(inputs, keep, weight, before)
            )
            outputs.append(self.dropout(norm(filtered, keep_each)))
        return torch.cat(outputs, dim=-1)


class _LayerNormTanh(nn.LayerNorm):
    def forward(self, inputs: Tensor, keep: Tensor) -> Tensor:  # type: ignore[override]
        return super().forward(inputs).tanh() * keep
