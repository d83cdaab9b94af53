"""What every model that gives start and end scores shares: its loss, its metrics and its calibration."""

from collections.abc import Sequence
from typing import Any

import torch
from allennlp.common.checks import ConfigurationError
from allennlp.data import TextFieldTensors, Vocabulary
from allennlp.models import Model
from allennlp.nn import RegularizerApplicator
from overrides import overrides
from torch import Tensor

from mc_plugins.data.rows import NO_ANSWER, UNLABELLED, Row
from mc_plugins.metrics.span_metrics import SpanMetrics
from mc_plugins.modules.span_objectives import IndependentObjective, SpanObjective
from mc_reader.reading.ranking import Calibration, Ranking
from mc_reader.reading.window_spans import Reading, rank

FORMAT_VERSION = 1


class SpanModel(Model):
    """A run calibrates and records any such model, and a `Reader` answers with it."""

    default_predictor = "mc_reader"
    abstains: Tensor
    temperature: Tensor
    null_score: Tensor

    def __init__(
        self, vocab: Vocabulary, objective: SpanObjective | None, regularizer: RegularizerApplicator | None
    ) -> None:
        super().__init__(vocab, regularizer)
        self.objective = objective or IndependentObjective()
        self.metrics = SpanMetrics(lambda: self.calibration)
        self.register_buffer("format_version", torch.tensor(FORMAT_VERSION))
        self.register_buffer("abstains", torch.tensor(False))
        self.register_buffer("temperature", torch.tensor(1.0))
        self.register_buffer("null_score", torch.tensor(0.0))
        self.register_load_state_dict_pre_hook(_check_format)

    @property
    def calibration(self) -> Calibration:
        return Calibration(float(self.temperature), float(self.null_score) if self.abstains else None)

    def encode_passage(self, passage: TextFieldTensors) -> Any:
        """All that does not depend on the question. The result's `rows(index)` chooses passages from it."""
        raise NotImplementedError

    def span_scores(self, passage: Any, question: TextFieldTensors) -> tuple[Tensor, Tensor]:
        """Start and end scores, each (batch, passage_length)."""
        raise NotImplementedError

    @overrides(check_signature=False)
    def get_metrics(self, reset: bool = False) -> dict[str, float]:
        return self.metrics.get_metric(reset)

    @overrides(check_signature=False)
    def make_output_human_readable(self, output_dict: dict[str, Any]) -> dict[str, Any]:
        """Adds each row's `best_span_str`."""
        calibration = self.calibration
        readings = [Reading(Ranking(calibration), row.window) for row in output_dict["metadata"]]
        rank(readings, *(output_dict[f"span_{side}_logits"].detach().cpu().numpy() for side in ("start", "end")))
        return output_dict | {"best_span_str": [reading.ranking.answers()[0][0].text for reading in readings]}

    def _keep_constants_local(self) -> None:
        """Several workers exchange their buffers at each step, and a frozen table is large."""
        self._ddp_params_and_buffers_to_ignore = sorted(dict(self.named_buffers()).keys() - self.state_dict().keys())

    def _summed_loss(self, start: Tensor, end: Tensor, gold: Tensor, rows: Sequence[Row]) -> Tensor:
        unanswerable = (gold[:, 0] == NO_ANSWER).any()
        if self.training:
            self.abstains |= unanswerable
        questions = [0]
        for index in range(1, len(rows)):
            questions.append(questions[-1] + (not rows[index].same_question(rows[index - 1])))
        null_score = torch.where(self.abstains | unanswerable, 0.0, -torch.inf)
        losses = self.objective.losses(start, end, gold, self._indices(questions), null_score)
        return (losses * (gold[:, 0] != UNLABELLED)).sum()

    def _indices(self, values: list[int]) -> Tensor:
        return torch.tensor(values, device="cpu").to(self.temperature.device, non_blocking=True)


def _check_format(model: SpanModel, state: dict[str, Tensor], prefix: str, *_: object) -> None:
    version = int(state.get(f"{prefix}format_version", FORMAT_VERSION))
    if version > FORMAT_VERSION:
        raise ConfigurationError(f"the model has format version {version}, which needs a newer mc-plugins")
