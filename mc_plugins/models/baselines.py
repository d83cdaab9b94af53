"""allennlp-models' own networks, behind our data, splits and scorer."""

from typing import Any, NamedTuple, Optional

import torch
from allennlp.common.checks import ConfigurationError
from allennlp.data import TextFieldTensors, Token, Vocabulary
from allennlp.data.tokenizers import PretrainedTransformerTokenizer
from allennlp.models import Model
from allennlp.nn import RegularizerApplicator
from allennlp.nn.util import get_text_field_mask
from overrides import overrides
from torch import Tensor

from mc_plugins.data.rows import UNLABELLED, Row
from mc_plugins.models.span_model import SpanModel
from mc_plugins.modules.encoded_text import masked


class _Unread(NamedTuple):
    """A stock model reads the passage anew for each question."""

    tensors: TextFieldTensors

    def rows(self, index: Tensor) -> "_Unread":
        return _Unread({name: {key: each[index] for key, each in part.items()} for name, part in self.tensors.items()})


@Model.register("mc_baseline")
class Baseline(SpanModel):
    """Runs `network`, a stock model such as `bidaf` or `qanet`, which turns a passage and a question into span logits.

    The loss is the stock one, a cross-entropy for the start and one for the end, but over all of a question's windows.
    """

    def __init__(self, vocab: Vocabulary, network: Model, regularizer: Optional[RegularizerApplicator] = None) -> None:
        super().__init__(vocab, None, regularizer)
        self.network = network
        self._keep_constants_local()

    @overrides(check_signature=False)
    def forward(
        self,
        passage: TextFieldTensors,
        question: TextFieldTensors,
        metadata: list[Row],
        span_start: Optional[Tensor] = None,
        span_end: Optional[Tensor] = None,
    ) -> dict[str, Any]:
        start, end = self.span_scores(_Unread(passage), question)
        outputs = {"span_start_logits": start, "span_end_logits": end, "metadata": metadata}
        if span_start is not None and span_end is not None:
            summed = self._summed_loss(start, end, torch.cat([span_start, span_end], dim=1), metadata)
            outputs["loss"] = summed / (span_start != UNLABELLED).sum().clamp(min=1)
            self.metrics(start, end, metadata, self.training)
        return outputs

    def encode_passage(self, passage: TextFieldTensors) -> _Unread:
        return _Unread(passage)

    def span_scores(self, passage: _Unread, question: TextFieldTensors) -> tuple[Tensor, Tensor]:
        outputs, mask = self.network(question=question, passage=passage.tensors), get_text_field_mask(passage.tensors)
        return masked(outputs["span_start_logits"].float(), mask), masked(outputs["span_end_logits"].float(), mask)


@Model.register("mc_transformer_qa")
class TransformerBaseline(Baseline):
    """Runs the stock `transformer_qa` on `model_name`, whose word pieces the dataset reader must have.

    It needs the indexers `tokens: mc_pieces` and `shapes: mc_shapes`, and reads a question's first `question_size`
    pieces. As in the stock model, the score of "no answer" is that of the classifier token.
    """

    def __init__(
        self,
        vocab: Vocabulary,
        model_name: str,
        question_size: int = 120,
        regularizer: Optional[RegularizerApplicator] = None,
    ) -> None:
        super().__init__(vocab, Model.by_name("transformer_qa")(vocab, model_name), regularizer)
        for name, parameter in self.network.named_parameters():
            if ".pooler." in name:  # No gradient reaches it, and several workers would wait for one.
                parameter.requires_grad_(False)
        self._template = template = PretrainedTransformerTokenizer(model_name)
        if not template.sequence_pair_start_tokens:
            raise ConfigurationError(f"{model_name}: transformer_qa needs a model that puts a classifier token first")
        config = self.network._text_field_embedder.token_embedder_tokens.config
        limit = min(template.tokenizer.model_max_length, getattr(config, "max_position_embeddings", 512))
        self._question_size = question_size
        self._window_size = limit - question_size - template.num_special_tokens_for_pair()

    def span_scores(self, passage: _Unread, question: TextFieldTensors) -> tuple[Tensor, Tensor]:
        mask = passage.tensors["shapes"]["tokens"] > 0
        # In training, a window grows to hold a long answer. What lies past the limit shares the last piece's scores.
        if not self.training and mask[:, max(self._window_size, 0) :].any():
            raise ConfigurationError(
                f"beside the question, this transformer has room for {self._window_size} word pieces. "
                "Lower the dataset readers' window_size, or the model's question_size."
            )
        pair, first, last = self._pair(question, passage.tensors)
        outputs = self.network({"tokens": pair}, context_span=torch.cat([first, last], dim=1))
        places = torch.minimum(first + torch.arange(mask.shape[1], device=mask.device), last)
        start, end = (outputs[f"span_{side}_logits"].float() for side in ("start", "end"))
        return masked(start.gather(1, places) - start[:, :1], mask), masked(end.gather(1, places) - end[:, :1], mask)

    def _pair(self, question: TextFieldTensors, passage: TextFieldTensors) -> tuple[dict[str, Tensor], Tensor, Tensor]:
        """The two texts as one sequence with the model's special tokens, and the passage's first and last place."""
        template, like = self._template, passage["tokens"]["tokens"]
        parts = [
            *(_special(token, like) for token in template.sequence_pair_start_tokens),
            _text(question, self._question_size, template.sequence_pair_first_token_type_id),
            *(_special(token, like) for token in template.sequence_pair_mid_tokens),
            read := _text(passage, self._window_size, template.sequence_pair_second_token_type_id),
            *(_special(token, like) for token in template.sequence_pair_end_tokens),
        ]
        joined = torch.cat(parts, dim=2)
        lengths = joined[2].sum(1, keepdim=True)
        padding_last = joined[2].argsort(dim=1, descending=True, stable=True)[:, : int(lengths.max())]
        ids, types, real = joined.gather(2, padding_last.expand(3, -1, -1))
        ids = torch.where(real > 0, ids, template.tokenizer.pad_token_id or 0)
        last = lengths - len(template.sequence_pair_end_tokens) - 1
        first = last - read[2].sum(1, keepdim=True) + 1
        return {"token_ids": ids, "type_ids": types * real, "mask": real > 0}, first, last


def _text(text: TextFieldTensors, size: int, type_id: int) -> Tensor:
    """(3, batch, length): ids, type ids, and 1 for what is not padding."""
    ids, real = text["tokens"]["tokens"][:, :size], text["shapes"]["tokens"][:, :size] > 0
    return torch.stack([ids, torch.full_like(ids, type_id), real.long()])


def _special(token: Token, like: Tensor) -> Tensor:
    return like.new_tensor([token.text_id, token.type_id, 1]).view(3, 1, 1).expand(3, len(like), 1)
