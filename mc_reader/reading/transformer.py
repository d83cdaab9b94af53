"""Runs a converted Hugging Face QA model as a `Network`, without torch."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from mc_reader.reading.graph import Graph, threads_to_use
from mc_reader.reading.model_files import model_file, reading_model, settings_of
from mc_reader.reading.ranking import Calibration
from mc_reader.reading.skimming import Skimming
from mc_reader.text.features import padded
from mc_reader.text.tokenizer import Tokenizer
from mc_reader.text.tokens import Tokens
from mc_reader.text.windows import Windowing

FORMAT_VERSION = 1
SETTINGS, TOKENIZER, GRAPH = "transformer.json", "tokenizer.json", "model.onnx"
_QUESTION_SHARE = 1 / 4


@dataclass(frozen=True, kw_only=True)
class Template:
    """The special tokens around a question and its passage, and the type id of the passage's tokens."""

    before: list[int]
    between: list[int]
    after: list[int]
    passage_type: int


class _Calibration(Calibration):
    kind = "transformer"


class TransformerNetwork:
    """Scores count from those of the first token, which is where such a model points for "no answer"."""

    skimming: Skimming | None = None
    batch_tokens = 1
    """One window at a time, as int8 takes its scale from the whole batch."""

    def __init__(self, folder: Path, threads: int | None = None) -> None:
        self.threads = threads_to_use(threads)
        # As they come, such models are too sure, and decline a fifth of the answerable questions on other text.
        self.calibration: Calibration = _Calibration(temperature=2.0, null_score=-2.0)
        with reading_model(folder):
            settings = settings_of(folder, SETTINGS, FORMAT_VERSION)
            self._template = template = Template(**settings["template"])
            self._room = settings["max_tokens"] - len(template.before + template.between + template.after)
            size = int(self._room * (1 - _QUESTION_SHARE))
            self.windowing = Windowing(size, size // 8)
            self.tokenizer = Tokenizer(model_file(folder, TOKENIZER).read_text(encoding="utf-8"))
            self._graph = Graph(model_file(folder, GRAPH), self.threads)

    def encode(self, passages: Sequence[Tokens], alone: bool = False) -> list[NDArray]:
        return [passage.ids for passage in passages]

    def score(
        self, encoded: list[NDArray], rows: Sequence[int], questions: Sequence[Tokens], alone: bool = False
    ) -> tuple[NDArray, NDArray]:
        """A question that is too long for the model is read in pieces, whose scores are averaged."""
        passages = [encoded[row] for row in rows]
        count = -(-max(map(len, questions)) // (self._room - max(map(len, passages))))
        pieces = zip(*(np.array_split(question.ids, count) for question in questions), strict=True)
        start, end = np.mean([self._score(passages, asked, alone) for asked in pieces], axis=0)
        return start, end

    def _score(self, passages: list[NDArray], questions: Sequence[NDArray], alone: bool) -> list[NDArray]:
        template = self._template
        heads = [np.concatenate([template.before, question, template.between]) for question in questions]
        ids = [np.concatenate([head, passage, template.after]) for head, passage in zip(heads, passages, strict=True)]
        offsets, mask = np.array([[len(head)] for head in heads]), padded([np.ones(len(row)) for row in ids])
        types = template.passage_type * mask * (np.arange(mask.shape[1]) >= offsets)
        scores = self._graph({"input_ids": padded(ids), "attention_mask": mask, "token_type_ids": types}, alone)
        places = (offsets + np.arange(max(map(len, passages)))).clip(max=mask.shape[1] - 1)
        return [np.take_along_axis(scores[side], places, 1) - scores[side][:, :1] for side in ("start", "end")]
