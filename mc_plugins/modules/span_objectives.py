"""The slot that turns start and end scores into a loss."""

import torch
from allennlp.common import Registrable
from overrides import overrides
from torch import Tensor


def boundary_masses(start: Tensor, end: Tensor) -> Tensor:
    """(rows, length, 2): the log mass of the spans i <= j that start, and that end, at each token."""
    return torch.stack([start + end.flip(1).logcumsumexp(1).flip(1), end + start.logcumsumexp(1)], dim=-1)


class SpanObjective(Registrable):
    """The loss is a log normaliser less the right answer's score. "No answer" scores 0.

    The rows of one question share the normaliser, which makes scores comparable across windows.
    """

    default_implementation = "independent"

    def scores(self, start: Tensor, end: Tensor) -> tuple[Tensor, Tensor]:
        """The scores that are trained and decoded."""
        return start, end

    def log_masses(self, start: Tensor, end: Tensor) -> Tensor:
        """(rows, length) twice -> (softmaxes, rows): what each row adds to each softmax's normaliser."""
        raise NotImplementedError

    def losses(self, start: Tensor, end: Tensor, gold: Tensor, questions: Tensor, null_score: Tensor) -> Tensor:
        """(rows,). `gold` is (rows, 2), negative for "no answer". `null_score` is 0, or -inf to leave it out."""
        together = questions.unsqueeze(1) == questions
        masses = torch.where(together, self.log_masses(start, end).unsqueeze(1), -torch.inf).logsumexp(-1)
        first, last = gold.clamp(min=0).split(1, dim=1)
        gold_scores = torch.where(gold[:, :1] >= 0, start.gather(1, first) + end.gather(1, last), 0.0).squeeze(1)
        return torch.logaddexp(masses, null_score).sum(0) - gold_scores


@SpanObjective.register("independent")
class IndependentObjective(SpanObjective):
    """One softmax for the start and one for the end, cross-entropies summed, as in both papers."""

    @overrides(check_signature=False)
    def log_masses(self, start: Tensor, end: Tensor) -> Tensor:
        return torch.stack([start, end]).logsumexp(-1)


@SpanObjective.register("joint")
class JointObjective(SpanObjective):
    """One softmax over all spans i <= j, in linear time. A span scores start_i + end_j - length_penalty * (j - i)."""

    def __init__(self, length_penalty: float = 0.1) -> None:
        self.length_penalty = length_penalty

    @overrides(check_signature=False)
    def scores(self, start: Tensor, end: Tensor) -> tuple[Tensor, Tensor]:
        tilt = self.length_penalty * torch.arange(start.shape[1], device=start.device).float()
        return start + tilt, end - tilt

    @overrides(check_signature=False)
    def log_masses(self, start: Tensor, end: Tensor) -> Tensor:
        return (start.logcumsumexp(-1) + end).logsumexp(-1).unsqueeze(0)
