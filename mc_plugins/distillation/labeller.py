"""Runs a teacher."""

import math
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Encoding

from mc_plugins.distillation.lesson import STATE_STEP
from mc_reader.conversion.hub_model import HubModel, inputs_of
from mc_reader.conversion.onnx_graphs import quantize
from mc_reader.errors import InputError
from mc_reader.reading.graph import Graph, usable_cores

Pair = tuple[str, str]
"""A question and a text."""
_BATCH_SIZE = 4
_SAMPLE_SIZE = 400


class Labeller:
    """In int8 on all cores. Of the states after `layer`, it keeps the `state_dim` directions that vary most."""

    def __init__(self, source: str, layer: int | None, state_dim: int) -> None:
        transformer = HubModel(source)
        if state_dim > transformer.config.hidden_size:
            raise InputError(f"{source}: its states have {transformer.config.hidden_size} values, not {state_dim}")
        depth = transformer.config.num_hidden_layers
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "teacher.onnx")
            transformer.write_graph(path, math.ceil(2 * depth / 3) if layer is None else layer)
            quantize(path, path)
            self._graph = Graph(path)
        self._tokenizer, self._max_tokens = transformer.tokenizer, transformer.max_tokens
        self._state_dim = state_dim

    def projection(self, pairs: Sequence[Pair]) -> dict[str, NDArray]:
        """A `mean` and a `matrix`, from an evenly spread sample."""
        sample = pairs[:: math.ceil(len(pairs) / _SAMPLE_SIZE)]
        read = [each["states"][each["side"] == 1] for each in self._read(sample) if each]
        if not read:
            raise InputError(f"the teacher reads at most {self._max_tokens} tokens, so lower its excerpt_size")
        states = np.concatenate(read)
        # A transformer has a few channels far larger than the rest, which would take up the first directions.
        mean, spread = states.mean(0), states.std(0) + 1e-6
        variances, directions = np.linalg.eigh(np.cov((states - mean) / spread, rowvar=False, bias=True))
        matrix = directions[:, ::-1][:, : self._state_dim] / spread[:, None]
        matrix /= np.sqrt(variances[-self._state_dim :].mean() + 1e-6)
        return {"mean": mean, "matrix": matrix.astype(np.float32)}

    def label(self, pairs: Sequence[Pair], projection: dict[str, NDArray]) -> list[dict[str, NDArray]]:
        """Each token's `side` (0 in the question), `places`, `scores` and `states`; nothing if a pair is too long."""
        labelled = self._read(pairs)
        for each in filter(None, labelled):
            states = (each["states"] - projection["mean"]) @ projection["matrix"]
            each["states"] = (states / STATE_STEP).round().clip(-127, 127).astype(np.int8)
        return labelled

    def _read(self, pairs: Sequence[Pair]) -> list[dict[str, NDArray]]:
        coded = self._tokenizer.encode_batch(list(pairs))
        order = sorted(range(len(coded)), key=lambda index: -len(coded[index]))
        order = [index for index in order if len(coded[index]) <= self._max_tokens]
        batches = [order[begin : begin + _BATCH_SIZE] for begin in range(0, len(order), _BATCH_SIZE)]
        read: list[dict[str, NDArray]] = [{} for _ in pairs]

        def run(batch: list[int]) -> None:
            outputs = self._graph(inputs_of([coded[index] for index in batch]))
            for row, index in enumerate(batch):
                read[index] = self._tokens(coded[index], {name: array[row] for name, array in outputs.items()})

        with ThreadPoolExecutor(usable_cores()) as pool:
            list(pool.map(run, batches))
        return read

    def _tokens(self, coded: Encoding, outputs: dict[str, NDArray]) -> dict[str, NDArray]:
        places = np.array(coded.offsets, np.int32)
        side = np.array([-1 if each is None else each for each in coded.sequence_ids], np.int8)
        kept = np.flatnonzero((side >= 0) & (places[:, 0] < places[:, 1]))
        scores = np.stack([outputs["start"], outputs["end"]], axis=1).astype(np.float16)
        columns: dict[str, NDArray] = {"side": side, "places": places, "scores": scores, "states": outputs["states"]}
        return {name: column[kept] for name, column in columns.items()} if set(side[kept]) == {0, 1} else {}
