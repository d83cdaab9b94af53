"""A Hugging Face QA model as an ONNX graph."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from tokenizers import Encoding, Tokenizer

from mc_reader.conversion.onnx_graphs import trace
from mc_reader.conversion.pretrained import load_pretrained
from mc_reader.errors import InputError
from mc_reader.text.features import padded

OUTPUTS = ("start", "end", "states")
_MAX_TOKENS = 512


class HubModel:
    """`source` is a folder or a name on the hub."""

    def __init__(self, source: str) -> None:
        from transformers import AutoModelForQuestionAnswering

        self._source = source
        tokenizer, (model, loading) = load_pretrained(
            source, AutoModelForQuestionAnswering, "QA", attn_implementation="eager", output_loading_info=True
        )
        if missing := sorted(loading["missing_keys"]):
            raise InputError(f"{source}: is not trained to answer questions, as it has no weights for {missing[0]}")
        self.model, self.config = model.eval(), model.config
        self.tokenizer: Tokenizer = tokenizer.backend_tokenizer
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        self.max_tokens = min(tokenizer.model_max_length, _MAX_TOKENS)
        self._input_names = tokenizer.model_input_names

    def scores(self, inputs: dict[str, torch.Tensor], layer: int | None = None) -> list[torch.Tensor]:
        """Start and end scores and, with a `layer`, the states after it."""
        outputs = self.model(**{name: inputs[name] for name in self._input_names}, output_hidden_states=True)
        return [outputs.start_logits, outputs.end_logits, *([outputs.hidden_states[layer]] if layer else [])]

    def write_graph(self, path: Path, layer: int | None = None) -> None:
        """Its outputs are `start` and `end` and, with a `layer`, the `states` after it. The first layer is 1."""
        names = OUTPUTS if layer else OUTPUTS[:2]
        arrays = inputs_of(self.tokenizer.encode_batch([("one", "two three four"), ("one", "two")]))
        example = {name: torch.from_numpy(arrays[name]) for name in self._input_names}
        try:
            path.write_bytes(trace(self.model, partial(self.scores, layer=layer), example, names))
        except RuntimeError as error:
            raise InputError(f"{self._source}: cannot be exported to ONNX: {str(error)[:500]}") from error


def inputs_of(batch: Sequence[Encoding]) -> dict[str, NDArray]:
    columns: dict[str, Any] = {"input_ids": "ids", "attention_mask": "attention_mask", "token_type_ids": "type_ids"}
    return {name: padded([np.array(getattr(each, column)) for each in batch]) for name, column in columns.items()}
