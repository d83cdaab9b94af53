"""The loss that pulls a student towards its teacher."""

import torch
from allennlp.common import FromParams
from allennlp.common.checks import ConfigurationError
from torch import Tensor, nn

from mc_plugins.distillation.batch_lessons import BatchLessons
from mc_plugins.distillation.lesson import STATE_STEP
from mc_plugins.modules.encoded_text import EncodedText, masked
from mc_plugins.modules.span_objectives import SpanObjective, boundary_masses


class Distillation(nn.Module, FromParams):
    """The model's `distillation`, which adds to the training loss. It needs the dataset reader's `teacher`.

    loss = span_weight T^2 cross_entropy(teacher's spans, student's spans)
         + passage_weight mean_i (P norm(x_i) - t_i)^2 + question_weight mean_j (Q norm(q_j) - t_j)^2

    Both distributions are at the `temperature` T, over the spans that the teacher read and, if it gives that, "no
    answer". x is what the span head reads, q the encoded question, and t the teacher's states, which have `state_dim`
    values. Tokens that the teacher did not read count as no error. P and Q are trained, and play no part in answering.
    """

    def __init__(
        self,
        input_dim: int,
        question_dim: int,
        state_dim: int = 64,
        temperature: float = 2.0,
        span_weight: float = 1.0,
        passage_weight: float = 40.0,
        question_weight: float = 16.0,
    ) -> None:
        super().__init__()
        if min(temperature, state_dim) <= 0 or min(span_weight, passage_weight, question_weight) < 0:
            raise ConfigurationError("distillation: temperature and state_dim must be above 0, and no weight below 0")
        self.state_dim, self.temperature = state_dim, temperature
        self.weights = span_weight, passage_weight, question_weight
        self.passage_guess, self.question_guess = (
            nn.Sequential(nn.LayerNorm(width), nn.Linear(width, state_dim)) for width in (input_dim, question_dim)
        )

    def forward(
        self,
        scores: Tensor,
        passage: EncodedText,
        question: EncodedText,
        lessons: BatchLessons,
        objective: SpanObjective,
    ) -> Tensor:
        """The sum over the rows. `scores` is (rows, length, 2), for starts and ends."""
        teacher, null, passage_states, passage_read, question_states, question_read = (
            torch.from_numpy(array).to(scores.device, non_blocking=True) for array in lessons
        )
        losses = (
            self._span_losses(scores, teacher, null, objective),
            _state_losses(self.passage_guess(passage.states), passage_states, passage_read, passage.mask),
            _state_losses(self.question_guess(question.states), question_states, question_read, question.mask),
        )
        return torch.stack([weight * loss for weight, loss in zip(self.weights, losses, strict=True)]).sum()

    def _span_losses(self, scores: Tensor, teacher: Tensor, null: Tensor, objective: SpanObjective) -> Tensor:
        masses = boundary_masses(*(teacher / self.temperature).unbind(-1))
        total = torch.logaddexp(masses.logsumexp(1, keepdim=True), null.view(-1, 1, 1) / self.temperature)
        shares, student = (masses - total).exp().nan_to_num(), scores / self.temperature
        own_masses = objective.log_masses(*masked(student, teacher.isfinite()).unbind(-1))
        normalisers = torch.logaddexp(own_masses, torch.where(null.isfinite(), 0.0, -torch.inf)).sum(0)
        taught = total[:, 0, 0].isfinite()
        return self.temperature**2 * torch.where(taught, normalisers - (shares * student).sum((1, 2)), 0.0)


def _state_losses(guesses: Tensor, states: Tensor, read: Tensor, mask: Tensor) -> Tensor:
    errors = nn.functional.mse_loss(guesses.float(), STATE_STEP * states, reduction="none").mean(-1)
    return (errors * read).sum(1) / mask.sum(1)
