"""Runs an archive's model for a `Reader`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from allennlp.common.checks import ConfigurationError
from allennlp.data import DatasetReader
from allennlp.models import Model, archival
from allennlp.nn.util import move_to_device
from numpy.typing import NDArray

from mc_plugins.compat.device import default_device
from mc_plugins.data.indexers import padded_length
from mc_plugins.data.squad_reader import SquadReader
from mc_plugins.data.tokens_field import TokensField
from mc_plugins.models.bidaf import Bidaf
from mc_plugins.models.span_model import SpanModel
from mc_plugins.modules.encoded_text import EncodedText
from mc_reader.errors import InputError
from mc_reader.reading.skimming import Skimming, sentence_numbers
from mc_reader.text.tokens import Tokens


class ArchiveNetwork:
    threads = 1

    def __init__(self, model: Model, dataset_reader: DatasetReader) -> None:
        if not (isinstance(model, SpanModel) and isinstance(dataset_reader, SquadReader)):
            raise ConfigurationError("this needs the model 'mc_bidaf' or a baseline, and the dataset reader 'mc_squad'")
        self.model = model.eval()
        self.indexers = dataset_reader.token_indexers
        self.tokenizer, self.windowing = dataset_reader.tokenizer, dataset_reader.windowing
        self.calibration = model.calibration
        self.skimming = None
        if isinstance(model, Bidaf) and model.skimmer:
            self.skimming = Skimming(log_probabilities=self._skim, least_probability=model.skimmer.least_probability)
        self._device = model.temperature.device
        self.batch_tokens = 6144 if self._device.type == "cpu" else 65536

    @classmethod
    def load(cls, path: str | Path) -> "ArchiveNetwork":
        try:
            archive = archival.load_archive(path, cuda_device=default_device())
            return cls(archive.model, archive.validation_dataset_reader)
        except ConfigurationError as error:
            raise InputError(str(error)) from None

    @torch.inference_mode()
    def encode(self, passages: Sequence[Tokens], alone: bool = False) -> EncodedText:
        return self.model.encode_passage(self.tensors(passages))

    @torch.inference_mode()
    def score(
        self, encoded: EncodedText, rows: Sequence[int], questions: Sequence[Tokens], alone: bool = False
    ) -> tuple[NDArray, NDArray]:
        passages = encoded.rows(torch.tensor(rows, device=self._device))
        start, end = self.model.span_scores(passages, self.tensors(questions))
        return start.cpu().numpy(), end.cpu().numpy()

    @torch.inference_mode()
    def _skim(self, passages: Sequence[Tokens], questions: Sequence[Tokens]) -> NDArray:
        sentences = sentence_numbers(passages, padded_length(max(map(len, passages))))
        inputs = self.tensors(passages), self.tensors(questions), torch.from_numpy(sentences).to(self._device)
        return self.model.sentence_scores(*inputs).cpu().numpy()

    def tensors(self, texts: Sequence[Tokens]) -> Any:
        fields = [TokensField(text, self.indexers) for text in texts]
        for field in fields:
            field.index(self.model.vocab)
        return move_to_device(TokensField.batched(fields), self._device)
