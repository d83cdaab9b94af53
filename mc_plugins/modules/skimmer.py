"""The slot that picks the sentences worth reading, before the rest of the network runs."""

import torch
from allennlp.common import Registrable
from allennlp.common.checks import ConfigurationError
from numpy.typing import NDArray
from overrides import overrides
from torch import Tensor, nn

from mc_plugins.modules.encoded_text import EncodedText, masked
from mc_plugins.modules.encoders.gated_convolutions import GatedConvolutions
from mc_plugins.modules.passage_filter import cosines


class Skimmer(nn.Module, Registrable):
    """A reader leaves out the sentences whose probability is under `least_probability`. It is offered `input_dim`.

    It learns where the network itself puts the answer, so that it hides few that would have been found. Questions with
    no answer teach it nothing. It sends no gradient to the rest of the network.
    """

    def __init__(self, least_probability: float) -> None:
        super().__init__()
        if not 0 <= least_probability <= 1:
            raise ConfigurationError(f"the skimmer's least_probability must be from 0 to 1, not {least_probability}")
        self.least_probability = least_probability

    def scores(self, passage: EncodedText, question: EncodedText, members: Tensor) -> Tensor:
        """(batch, sentences). `members`, (batch, sentences, length), is 1 for a sentence's tokens and else 0."""
        raise NotImplementedError

    def forward(self, passage: EncodedText, question: EncodedText, sentences: Tensor, count: int = 0) -> Tensor:
        """Log probabilities, (batch, sentences). `sentences`, (batch, length), numbers each token's from 0.

        Their largest `count` spares a GPU the wait for it.
        """
        numbers = torch.arange(count or sentences.max() + 1, device=sentences.device)  # type: ignore[arg-type]
        members = ((sentences.unsqueeze(1) == numbers.unsqueeze(1)) & passage.mask.unsqueeze(1)).float()
        return masked(self.scores(passage, question, members).float(), members.amax(2) > 0).log_softmax(1)

    def loss(self, passage: EncodedText, question: EncodedText, sentences: NDArray, wanted: Tensor) -> Tensor:
        """The summed cross-entropy against `wanted`, (batch, length): how likely each token bounds the answer."""
        passage, question = (text._replace(vectors=text.vectors.detach()) for text in (passage, question))
        numbers = torch.from_numpy(sentences).to(wanted.device, non_blocking=True)
        return -(self(passage, question, numbers, int(sentences.max()) + 1).gather(1, numbers) * wanted.detach()).sum()


@Skimmer.register("matching")
class MatchingSkimmer(Skimmer):
    """Scores a sentence by the question's words that it holds, and by whether its others suit the kind of answer.

    n_ij = relu(cos(p_i, q_j))^3;  found_sj = min(1, sum_(i in s) n_ij);  rare_sj = found_sj / max(1, sum_s found_sj)
    q' = conv(Q q);  p'_i = conv(P p + sum_j n_ij F q'_j);  t_i = relu(p'_i * pool(q'))
    x_s = M [sum_j found_sj A q'_j; sum_j rare_sj B q'_j; mean_(i in s) t_i sqrt|s|; pool(q')];  score = w . conv(x)_s
    """

    def __init__(self, input_dim: int, width: int = 32, least_probability: float = 0.01) -> None:
        super().__init__(least_probability)
        self.passage_input, self.question_input = nn.Linear(input_dim, width), nn.Linear(input_dim, width)
        self.question_layer, self.passage_layer = GatedConvolutions(width, 2, 5), GatedConvolutions(width, 1, 7)
        self.asked, self.pool = nn.Linear(width, 3 * width), nn.Linear(width, 1)
        self.summary, self.merge = nn.Linear(width, width), nn.Linear(4 * width, width)
        self.sentence_layer = GatedConvolutions(width, 2, 3)
        self.output = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 1))

    @overrides(check_signature=False)
    def scores(self, passage: EncodedText, question: EncodedText, members: Tensor) -> Tensor:
        cosine = cosines(passage.vectors, question.vectors).relu() * question.mask.unsqueeze(1)
        near = cosine * cosine * cosine
        found = (members @ near).clamp(max=1)
        rare = found / found.sum(1, keepdim=True).clamp(min=1)
        asked = self.question_layer(self.question_input(question.vectors), question.mask)
        for_tokens, for_found, for_rare = self.asked(asked).chunk(3, dim=-1)
        summary = self.summary(masked(self.pool(asked).transpose(1, 2), question.mask.unsqueeze(1)).softmax(-1) @ asked)
        tokens = self.passage_layer(self.passage_input(passage.vectors) + near @ for_tokens, passage.mask)
        sizes = members.sum(2, keepdim=True)
        suited = members @ (tokens * summary).relu() / sizes.clamp(min=1).sqrt()
        states = self.merge(torch.cat([found @ for_found, rare @ for_rare, suited, summary.expand_as(suited)], dim=-1))
        return self.output(self.sentence_layer(states, sizes.squeeze(2) > 0)).squeeze(2)
