"""The slot between the embedder and the phrase layer."""

from allennlp.common import Registrable
from overrides import overrides
from torch import Tensor, nn
from torch.nn.functional import normalize


class PassageFilter(nn.Module, Registrable):
    """Changes the passage's word vectors in the light of the question. It is offered `input_dim`."""

    @overrides(check_signature=False)
    def forward(self, passage: Tensor, question: Tensor, question_mask: Tensor) -> Tensor:
        """(batch, passage_length, dim), (batch, question_length, dim) -> shape of `passage`."""
        raise NotImplementedError


@PassageFilter.register("relevancy")
class RelevancyFilter(PassageFilter):
    """Scales each passage word by its best cosine similarity to a question word (Yan, section 3.2).

    r_i = max_j cos(p_i, q_j);  output_i = r_i * p_i
    """

    def __init__(self) -> None:
        super().__init__()

    @overrides(check_signature=False)
    def forward(self, passage: Tensor, question: Tensor, question_mask: Tensor) -> Tensor:
        return self.heat_map(passage, question, question_mask).amax(dim=-1, keepdim=True) * passage

    def heat_map(self, passage: Tensor, question: Tensor, question_mask: Tensor) -> Tensor:
        return cosines(passage, question).masked_fill(~question_mask.unsqueeze(1), -1.0)


def cosines(passage: Tensor, question: Tensor) -> Tensor:
    """(batch, passage_length, question_length)"""
    products = passage @ normalize(question, dim=-1).transpose(1, 2)
    return products / passage.norm(dim=-1, keepdim=True).clamp(min=1e-12)
