"""The slot that joins the passage with the question."""

from allennlp.common import Registrable
from overrides import overrides
from torch import Tensor, nn

from mc_plugins.modules.encoded_text import EncodedText


class QuestionAttention(nn.Module, Registrable):
    """Gives each passage position what it needs of the question. It is offered `input_dim`, the states' width."""

    def get_output_dim(self) -> int:
        raise NotImplementedError

    @overrides(check_signature=False)
    def forward(self, passage: EncodedText, question: EncodedText) -> Tensor:
        """-> (batch, passage_length, output_dim)"""
        raise NotImplementedError
