"""Attention that is told which words match."""

from typing import Optional

import torch
from allennlp.common import Lazy
from allennlp.common.checks import ConfigurationError
from allennlp.modules import Seq2SeqEncoder
from overrides import overrides
from torch import Tensor, nn
from torch.nn.functional import pad

from mc_plugins.modules.encoded_text import EncodedText, masked
from mc_plugins.modules.encoder import build_encoder
from mc_plugins.modules.passage_filter import cosines
from mc_plugins.modules.question_attention import QuestionAttention

_FEATURES = 5
_SENTENCE_FEATURES = 4
_REACH = 8
"""In tokens."""


@QuestionAttention.register("matching")
class MatchingAttention(QuestionAttention):
    """Adds match features to both texts, and the word vectors' cosine to the attention scores.

    c_i += F f_i;  q_j += G g_j;  S_ij = norm(c_i) . W norm(q_j) / sqrt(dim) + 4 cos_ij
    U_i = sum_j softmax_j(S_ij) norm(q_j);  s = attention pooling of norm(q)
    output_i = c_i + M [U_i; norm(c_i) * U_i; norm(c_i) * s]

    A word's features are its best cosine to a word of the other text, if above 0; whether it occurs there; that,
    divided by how often the passage has it; and whether it occurs there with its left, or its right, neighbour. As they
    enter here, the phrase layer does not depend on the question.

    `by_sentence` needs `word_shapes` as the last embedder by name, since its last value marks where a sentence starts.
    It gives a passage word four features more, on how much of the question is near it:

    near_i = sum_j a_j min(1, sum_(k in i's sentence) w_ik relu(cos_kj)^3),  with learnt weights a for the question

    These are near_i for w = 1; that, less the best sentence's; and for w = exp(-|i - k| / 8) on either side of i alone.
    A `question_layer` first takes the question's states further. That is cheap, as questions are short.
    """

    def __init__(
        self, input_dim: int, by_sentence: bool = False, question_layer: Optional[Lazy[Seq2SeqEncoder]] = None
    ) -> None:
        super().__init__()
        self.importance = nn.Linear(input_dim, 1, bias=False) if by_sentence else None
        self.question_layer = build_encoder(question_layer, input_dim, "question_layer") if question_layer else None
        if self.question_layer and self.question_layer.get_output_dim() != input_dim:
            raise ConfigurationError(f"matching: question_layer must give {input_dim} values a token, as it gets")
        self.passage_features = nn.Linear(_FEATURES + _SENTENCE_FEATURES * by_sentence, input_dim)
        self.question_features = nn.Linear(_FEATURES, input_dim)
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
        summary = _word_weights(self.pool(asked), question.mask) @ asked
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
        asked = self.question_layer(question.states, question.mask) if self.question_layer else question.states
        asked = self.question_norm(asked + self.question_features(2 * matches.amax(2).transpose(1, 2)))
        features = 2 * matches.amax(3).transpose(1, 2)
        if self.importance:
            sentences = (passage.vectors[:, :, -1] > 0).long().cumsum(1)
            importance = _word_weights(self.importance(asked), question.mask).transpose(1, 2)
            near = _near(matches[:, 0], importance, sentences, passage.mask)
            features = torch.cat([features, 4 * near], dim=-1)
        states = passage.states + self.passage_features(features)
        normed = self.passage_norm(states)
        keys = self.key(asked) * self.key.in_features**-0.5
        weights = masked(normed @ keys.transpose(1, 2) + 4 * cosine, question.mask.unsqueeze(1)).softmax(-1)
        return states, normed, asked, weights


def _near(likeness: Tensor, importance: Tensor, sentences: Tensor, mask: Tensor) -> Tensor:
    """(batch, length, question_length), (batch, question_length, 1), (batch, length) twice -> (batch, length, 4)"""
    places = torch.arange(likeness.shape[1], device=likeness.device).float()
    ahead, alike = places - places.unsqueeze(1), likeness * likeness * likeness
    together, decay = (sentences.unsqueeze(2) == sentences.unsqueeze(1)).float(), (ahead.abs() / -_REACH).exp()
    whole, left, right = (
        (weights @ alike).clamp(max=1) @ importance
        for weights in (together, together * (decay * (ahead < 0)), together * (decay * (ahead > 0)))
    )
    return torch.cat([whole, whole - masked(whole, mask.unsqueeze(2)).amax(1, keepdim=True), left, right], dim=-1)


def _word_weights(scores: Tensor, mask: Tensor) -> Tensor:
    """(batch, length, 1) -> (batch, 1, length), which sum to 1."""
    return masked(scores.transpose(1, 2), mask.unsqueeze(1)).softmax(-1)
