"""Bidirectional recurrent encoders that need no packed sequences."""

from typing import Any, Optional

import torch
from allennlp.modules import Seq2SeqEncoder
from overrides import overrides
from torch import Tensor, nn

from mc_plugins.modules.dropout import Dropout
from mc_plugins.modules.encoder import Encoder, check_sizes
from mc_plugins.modules.encoders.gru_steps import gru_states


class _Bidirectional(Encoder):
    """Each direction gets the padding last, where it cannot matter.

    Packing would rule out torch's fused CPU kernel and ONNX export, and needs the lengths on the host.
    `hidden_size` is for one direction. `dropout` applies to each layer's output.
    """

    cell: type[nn.GRU] | type[nn.LSTM]

    def __init__(self, input_dim: int, hidden_size: int, num_layers: int = 1, dropout: float = 0.0) -> None:
        check_sizes(type(self).__name__, hidden_size=hidden_size, num_layers=num_layers)
        super().__init__(input_dim, 2 * hidden_size)
        widths = [input_dim] + [2 * hidden_size] * (num_layers - 1)
        self.forwards = nn.ModuleList(self.cell(width, hidden_size) for width in widths)
        self.backwards = nn.ModuleList(self.cell(width, hidden_size) for width in widths)
        self.dropout = Dropout(dropout)

    @overrides(check_signature=False)
    def forward(self, inputs: Tensor, mask: Optional[Tensor] = None) -> Tensor:
        mask = torch.ones_like(inputs[..., 0], dtype=torch.bool) if mask is None else mask
        places = torch.arange(inputs.shape[1], device=inputs.device).unsqueeze(1)
        mirrored = torch.where(mask.T, mask.sum(1) - 1 - places, places)
        order = (mirrored * inputs.shape[0] + torch.arange(inputs.shape[0], device=inputs.device)).flatten()

        def mirror(states: Tensor) -> Tensor:
            return states.flatten(0, 1).index_select(0, order).view_as(states)

        states = inputs.transpose(0, 1).contiguous()
        for forward, backward in zip(self.forwards, self.backwards, strict=True):
            both = self._run(forward, states), mirror(self._run(backward, mirror(states)))
            states = self.dropout(torch.cat(both, dim=-1))
        return states.transpose(0, 1).contiguous()

    def _run(self, cell: Any, inputs: Tensor) -> Tensor:
        return cell(inputs)[0]


@Seq2SeqEncoder.register("bigru")
class BiGru(_Bidirectional):
    """A GRU in each direction, outputs joined."""

    cell = nn.GRU

    @overrides(check_signature=False)
    def _run(self, cell: Any, inputs: Tensor) -> Tensor:
        if self.training and inputs.is_cpu:
            return gru_states(cell, inputs)
        return super()._run(cell, inputs)


@Seq2SeqEncoder.register("bilstm")
class BiLstm(_Bidirectional):
    """An LSTM in each direction, outputs joined."""

    cell = nn.LSTM
