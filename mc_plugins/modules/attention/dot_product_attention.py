"""Attention from the passage to the question."""

from typing import Optional

import torch
from allennlp.common import Lazy
from allennlp.modules import Seq2SeqEncoder
from overrides import overrides
from torch import Tensor

from mc_plugins.modules.dropout import Dropout
from mc_plugins.modules.encoded_text import EncodedText, masked
from mc_plugins.modules.encoder import build_encoder
from mc_plugins.modules.question_attention import QuestionAttention


@QuestionAttention.register("dot_product")
class DotProductAttention(QuestionAttention):
    """The baseline's attention (Yang, section 3).

    A_i = dropout(sum_j softmax_j(c_i . q_j) q_j);  output = [C; attended_layer(A)]

    That paper's self-attention reads A alone, so it goes into `attended_layer`.
    """

    def __init__(
        self, input_dim: int, attended_layer: Optional[Lazy[Seq2SeqEncoder]] = None, dropout: float = 0.0
    ) -> None:
        super().__init__()
        self.attended_layer = build_encoder(attended_layer, input_dim, "attended_layer") if attended_layer else None
        self.dropout = Dropout(dropout)
        self._output_dim = input_dim + (self.attended_layer.get_output_dim() if self.attended_layer else input_dim)

    @overrides(check_signature=False)
    def get_output_dim(self) -> int:
        return self._output_dim

    @overrides(check_signature=False)
    def forward(self, passage: EncodedText, question: EncodedText) -> Tensor:
        attended = self.dropout(self.heat_map(passage, question) @ question.states)
        if self.attended_layer:
            attended = self.attended_layer(attended, passage.mask)
        return torch.cat([passage.states, attended], dim=-1)

    def heat_map(self, passage: EncodedText, question: EncodedText) -> Tensor:
        return masked(passage.states @ question.states.transpose(1, 2), question.mask.unsqueeze(1)).softmax(-1)
