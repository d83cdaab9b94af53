"""Attention that is told which words match."""

import torch
from overrides import overrides
from torch import Tensor, nn
from torch.nn.functional import pad

from mc_plugins.modules.encoded_text import EncodedText, masked
from mc_plugins.modules.passage_filter import cosines
from mc_plugins.modules.question_attention import QuestionAttention

_FEATURES = 5


@QuestionAttention.register("matching")
class MatchingAttention(QuestionAttention):
    """Adds match features to both texts, and the word vectors' cosine to the attention scores.

    c_i += F f_i;  q_j += G g_j;  S_ij = norm(c_i) . W norm(q_j) / sqrt(dim) + 4 cos_ij
    U_i = sum_j softmax_j(S_ij) norm(q_j);  s = attention pooling of norm(q)
    output_i = c_i + M [U_i; norm(c_i) * U_i; norm(c_i) * s]

    A word's features are its best cosine to a word of the other text, if above 0; whether it occurs there; that,
    divided by how often the passage has it; and whether it occurs there with its left, or its right, neighbour. As they
    enter here, the phrase layer does not depend on the question.
    """

    def __init__(self, input_dim: int) -> None:
        super().__init__()
        self.passage_features, self.question_features = nn.Linear(_FEATURES, input_dim), nn.Linear(_FEATURES, input_dim)
        self.passage_norm, self.question_norm = nn.LayerNorm(input_dim), nn.LayerNorm(input_dim)
        self.key, self.pool = nn.Linear(input_dim, input_dim), nn.Linear(input_dim, 1, bias=False)
        self.merge = nn.Linear(3 * input_dim, input_dim)

    @overrides(check_signature=False)
    def get_output_dim(self) -> int:
        return self.merge.out_features

    @overrides(check_signature=False)
    def forward(self, passage: EncodedText, question: EncodedText) -> Tensor:
        states, normed, asked, weights = self._attend(passage, question)
        attended = weights @ asked
        summary = masked(self.pool(asked).transpose(1, 2), question.mask.unsqueeze(1)).softmax(-1) @ asked
        return states + self.merge(torch.cat([attended, normed * attended, normed * summary], dim=-1))

    def heat_map(self, passage: EncodedText, question: EncodedText) -> Tensor:
        return self._attend(passage, question)[-1]

    def _attend(self, passage: EncodedText, question: EncodedText) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        real = passage.mask.unsqueeze(2) & question.mask.unsqueeze(1)
        cosine = cosines(passage.vectors, question.vectors) * real
        same = ((passage.ids.unsqueeze(2) == question.ids.unsqueeze(1)) & real).to(cosine.dtype)
        pair = same[:, 1:, 1:] * same[:, :-1, :-1]
        rare = same / same.sum(1, keepdim=True).clamp(min=1)
        matches = torch.stack([cosine.relu(), same, rare, pad(pair, (1, 0, 1, 0)), pad(pair, (0, 1, 0, 1))], dim=1)
        states = passage.states + self.passage_features(2 * matches.amax(3).transpose(1, 2))
        asked = self.question_norm(question.states + self.question_features(2 * matches.amax(2).transpose(1, 2)))
        normed = self.passage_norm(states)
        keys = self.key(asked) * self.key.in_features**-0.5
        weights = masked(normed @ keys.transpose(1, 2) + 4 * cosine, question.mask.unsqueeze(1)).softmax(-1)
        return states, normed, asked, weights
