"""The model."""

import copy
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Optional

import numpy as np
import torch
from allennlp.common import Lazy
from allennlp.common.checks import ConfigurationError
from allennlp.data import TextFieldTensors, Vocabulary
from allennlp.models import Model
from allennlp.modules import Seq2SeqEncoder, TextFieldEmbedder
from allennlp.nn import InitializerApplicator, RegularizerApplicator
from allennlp.nn.util import get_text_field_mask
from overrides import overrides
from torch import Tensor, nn

from mc_plugins.data.rows import NO_ANSWER, UNLABELLED, Row
from mc_plugins.distillation.batch_lessons import batch_lessons
from mc_plugins.distillation.loss import Distillation
from mc_plugins.models.span_model import SpanModel
from mc_plugins.modules.dropout import Dropout
from mc_plugins.modules.encoded_text import EncodedText, masked
from mc_plugins.modules.encoder import build_encoder
from mc_plugins.modules.passage_filter import PassageFilter
from mc_plugins.modules.question_attention import QuestionAttention
from mc_plugins.modules.skimmer import Skimmer
from mc_plugins.modules.span_heads import SpanHead
from mc_plugins.modules.span_objectives import SpanObjective, boundary_masses
from mc_reader.reading.exported import load_weights
from mc_reader.reading.skimming import sentence_numbers

_DISTILLATION, _SKIMMER = "distillation.", "skimmer."


@Model.register("mc_bidaf")
class Bidaf(SpanModel):
    """text_field_embedder -> passage_filter -> phrase_layer -> attention -> modeling_layer -> span_head

    Each part is told its input's width. Without a `question_layer`, the question shares the phrase layer's weights.
    `dropout` applies to the word vectors. `pretrained_file` is an exported reader whose weights training starts from.
    `distillation` is for training with a teacher. With a `skimmer`, a reader gives the rest only the likely sentences.
    """

    def __init__(
        self,
        vocab: Vocabulary,
        text_field_embedder: TextFieldEmbedder,
        phrase_layer: Lazy[Seq2SeqEncoder],
        attention: Lazy[QuestionAttention],
        span_head: Lazy[SpanHead],
        passage_filter: Optional[Lazy[PassageFilter]] = None,
        question_layer: Optional[Lazy[Seq2SeqEncoder]] = None,
        modeling_layer: Optional[Lazy[Seq2SeqEncoder]] = None,
        objective: Optional[SpanObjective] = None,
        dropout: float = 0.0,
        pretrained_file: Optional[str] = None,
        initializer: Optional[InitializerApplicator] = None,
        regularizer: Optional[RegularizerApplicator] = None,
        distillation: Optional[Lazy[Distillation]] = None,
        skimmer: Optional[Lazy[Skimmer]] = None,
    ) -> None:
        super().__init__(vocab, objective, regularizer)
        self.text_field_embedder = text_field_embedder
        self.dropout = Dropout(dropout)
        width = text_field_embedder.get_output_dim()
        self.passage_filter = passage_filter.construct(input_dim=width) if passage_filter else None
        self.phrase_layer = build_encoder(phrase_layer, width, "phrase_layer")
        self.question_layer = (
            build_encoder(question_layer, width, "question_layer") if question_layer else _twin(self.phrase_layer)
        )
        width = question_dim = self.phrase_layer.get_output_dim()
        if self.question_layer is not None and self.question_layer.get_output_dim() != width:
            raise ConfigurationError(
                f"question_layer gives {self.question_layer.get_output_dim()} values a token, but phrase_layer {width}"
            )
        self.attention = attention.construct(input_dim=width)
        width = self.attention.get_output_dim()
        self.modeling_layer = build_encoder(modeling_layer, width, "modeling_layer") if modeling_layer else None
        width = width if self.modeling_layer is None else self.modeling_layer.get_output_dim()
        self.span_head = span_head.construct(input_dim=width)
        self.distillation = distillation.construct(input_dim=width, question_dim=question_dim) if distillation else None
        self.skimmer = skimmer.construct(input_dim=text_field_embedder.get_output_dim()) if skimmer else None
        self._keep_constants_local()
        if initializer:
            initializer(self)
        if pretrained_file:
            self._start_from(Path(pretrained_file))

    @overrides(check_signature=False)
    def forward(
        self,
        passage: TextFieldTensors,
        question: TextFieldTensors,
        metadata: list[Row],
        span_start: Optional[Tensor] = None,
        span_end: Optional[Tensor] = None,
    ) -> dict[str, Any]:
        read, asked = self._read(self._encode_each_window_once(passage, metadata), question)
        start, end = self._point(read)
        outputs = {"span_start_logits": start, "span_end_logits": end, "metadata": metadata}
        if span_start is not None and span_end is not None:
            gold = torch.cat([span_start, span_end], dim=1)
            loss, questions = self._summed_loss(start, end, gold, metadata), (gold[:, 0] != UNLABELLED).sum()
            if self.training and self.distillation:
                lessons = batch_lessons(metadata, start.shape[1], asked.mask.shape[1], self.distillation.state_dim)
                self.abstains |= bool(np.isfinite(lessons.null).any())
                questions += sum(row.home and not row.labelled for row in metadata)
                loss = loss + self.distillation(torch.stack([start, end], -1), read, asked, lessons, self.objective)
            if self.training and self.skimmer:
                sentences = sentence_numbers([row.window.tokens for row in metadata], start.shape[1])
                wanted = boundary_masses(start, end).softmax(1).mean(-1) * (span_start != NO_ANSWER)
                loss = loss + self.skimmer.loss(read, asked, sentences, wanted)
            outputs["loss"] = loss / questions.clamp(min=1)
            self.metrics(start, end, metadata, self.training)
        return outputs

    @overrides(check_signature=False)
    def encode_passage(self, passage: TextFieldTensors) -> EncodedText:
        """All that does not depend on the question. A filter does, and so puts off the phrase layer."""
        return self._encode(passage, None if self.passage_filter else self.phrase_layer)

    @overrides(check_signature=False)
    def span_scores(self, passage: EncodedText, question: TextFieldTensors) -> tuple[Tensor, Tensor]:
        """Start and end scores, each (batch, passage_length)."""
        return self._point(self._read(passage, question)[0])

    def sentence_scores(self, passage: TextFieldTensors, question: TextFieldTensors, sentences: Tensor) -> Tensor:
        """The skimmer's log probabilities, (batch, sentences)."""
        assert self.skimmer is not None
        return self.skimmer(self._encode(passage, None), self._encode(question, None), sentences)

    def answering_weights(self) -> dict[str, Tensor]:
        """What an exported reader holds."""
        return {name: each for name, each in self.state_dict().items() if not name.startswith(_DISTILLATION)}

    def _read(self, passage: EncodedText, question: TextFieldTensors) -> tuple[EncodedText, EncodedText]:
        """The passage with the states that the span head takes, and the question."""
        asked = self._encode(question, self.phrase_layer if self.question_layer is None else self.question_layer)
        if self.passage_filter:
            filtered = self.passage_filter(passage.vectors, asked.vectors, asked.mask)
            passage = passage._replace(states=self.phrase_layer(self.dropout(filtered), passage.mask))
        states = self.attention(passage, asked)
        if self.modeling_layer is not None:
            states = self.modeling_layer(states, passage.mask)
        return passage._replace(states=states), asked

    def _point(self, read: EncodedText) -> tuple[Tensor, Tensor]:
        start, end = self.objective.scores(*(scores.float() for scores in self.span_head(read.states, read.mask)))
        return masked(start, read.mask), masked(end, read.mask)

    def _encode(self, text: TextFieldTensors, layer: Seq2SeqEncoder | None) -> EncodedText:
        mask, vectors = get_text_field_mask(text), self.text_field_embedder(text)
        tensors = (indexed["tokens"] for _, indexed in sorted(text.items()) if "tokens" in indexed)
        ids = next((tensor for tensor in tensors if tensor.dim() == 2), mask)
        return EncodedText(ids, mask, vectors, vectors if layer is None else layer(self.dropout(vectors), mask))

    def _encode_each_window_once(self, passage: TextFieldTensors, rows: Sequence[Row]) -> EncodedText:
        row_of_window = {row.window: index for index, row in enumerate(rows)}
        if self.passage_filter or len(row_of_window) == len(rows):
            return self.encode_passage(passage)
        places = {window: place for place, window in enumerate(row_of_window)}
        chosen = self._indices(list(row_of_window.values()))
        distinct = {name: {key: tensor[chosen] for key, tensor in part.items()} for name, part in passage.items()}
        return self.encode_passage(distinct).rows(self._indices([places[row.window] for row in rows]))

    def _start_from(self, folder: Path) -> None:
        weights = {name: torch.tensor(array) for name, array in load_weights(folder).items()}
        own = {name: each for name, each in self.state_dict().items() if name.startswith((_DISTILLATION, _SKIMMER))}
        if not self.skimmer:
            weights = {name: each for name, each in weights.items() if not name.startswith(_SKIMMER)}
        try:
            self.load_state_dict(own | weights)
        except RuntimeError as error:
            raise ConfigurationError(f"{folder}: its weights do not fit the configured model. {error}") from None


def _twin(layer: Seq2SeqEncoder) -> Seq2SeqEncoder | None:
    """The same weights with running statistics of their own, or None if the layer keeps none.

    Batch norm sees passages and questions in separate batches. A running mean over both would fit neither.
    """
    if not any(isinstance(module, nn.modules.batchnorm._BatchNorm) for module in layer.modules()):
        return None
    return copy.deepcopy(layer, {id(parameter): parameter for parameter in layer.parameters()})
