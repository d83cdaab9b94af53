"""Attention in both directions."""

import torch
from overrides import overrides
from torch import Tensor, nn

from mc_plugins.modules.encoded_text import EncodedText, masked
from mc_plugins.modules.question_attention import QuestionAttention


@QuestionAttention.register("bidaf")
class BidafAttention(QuestionAttention):
    """BiDAF's attention flow (Yan, section 3.4).

    S_ij = w . [c_i; q_j; c_i * q_j];  U_i = sum_j softmax_j(S_ij) q_j;  P = sum_i softmax_i(max_j S_ij) c_i
    output_i = [c_i; U_i; c_i * U_i; c_i * P]
    """

    def __init__(self, input_dim: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.empty(3, input_dim).uniform_(-1, 1) * (2 / input_dim) ** 0.5)

    @overrides(check_signature=False)
    def get_output_dim(self) -> int:
        return 4 * self.weight.shape[1]

    @overrides(check_signature=False)
    def forward(self, passage: EncodedText, question: EncodedText) -> Tensor:
        states, similarity = passage.states, self._similarity(passage, question)
        attended = similarity.softmax(-1) @ question.states
        summary = masked(similarity.amax(-1), passage.mask).softmax(-1).unsqueeze(1) @ states
        return torch.cat([states, attended, states * attended, states * summary], dim=-1)

    def heat_map(self, passage: EncodedText, question: EncodedText) -> Tensor:
        return self._similarity(passage, question).softmax(-1)

    def _similarity(self, passage: EncodedText, question: EncodedText) -> Tensor:
        """The weights go on the question's side, which is the short one."""
        for_passage, for_question, for_product = self.weight.unbind()
        keys = question.states * for_product + for_passage
        scores = passage.states @ keys.transpose(1, 2) + (question.states @ for_question).unsqueeze(1)
        return masked(scores, question.mask.unsqueeze(1))
