"""Runs a teacher."""

import math
import tempfile
from collections.abc import Callable, Sequence
from itertools import chain
from pathlib import Path

import numpy as np
import torch
from allennlp.common.util import lazy_groups_of
from numpy.typing import NDArray
from tokenizers import Encoding
from torch import Tensor

from mc_plugins.distillation.lesson import STATE_STEP
from mc_reader.conversion.hub_model import OUTPUTS, HubModel, inputs_of
from mc_reader.conversion.onnx_graphs import quantize
from mc_reader.errors import InputError
from mc_reader.reading.graph import Graph, usable_cores
from mc_reader.reading.scheduling import side_by_side

Pair = tuple[str, str]
"""A question and a text."""
Run = Callable[[dict[str, NDArray]], dict[str, Tensor]]
_CPU_BATCH_SIZE, _GPU_BATCH_SIZE = 4, 100


class Labeller:
    """On the GPU `device` or, with -1, in int8 on all cores.

    Of the states after `layer`, it keeps the `state_dim` directions that vary most.
    """

    def __init__(self, source: str, layer: int | None, state_dim: int, device: int) -> None:
        model = HubModel(source)
        if state_dim > model.config.hidden_size:
            raise InputError(f"{source}: its states have {model.config.hidden_size} values, not {state_dim}")
        depth = model.config.num_hidden_layers
        layer = math.ceil(2 * depth / 3) if layer is None else layer
        if not 1 <= layer <= depth:
            raise InputError(f"{source}: has the layers 1 to {depth}, not {layer}")
        self._device = "cpu" if device < 0 else f"cuda:{device}"
        if device < 0:
            self._run, self._batch_size, self._threads = in_int8(model, layer), _CPU_BATCH_SIZE, usable_cores()
        else:
            self._run, self._batch_size, self._threads = in_torch(model, layer, self._device), _GPU_BATCH_SIZE, 1
        self._tokenizer, self._max_tokens = model.tokenizer, model.max_tokens
        self._state_dim = state_dim

    def projection(self, sample: Sequence[Pair]) -> dict[str, NDArray]:
        """A `mean` and a `matrix`."""
        read = [each["states"][each["side"] == 1] for each in self._read(sample, Tensor.float) if each]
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
        """Each token's `side` (0 in the question), `places`, `scores` and `states`, and the pair's `null_scores`.

        Nothing if a pair is too long.
        """
        mean, matrix = (torch.tensor(projection[name], device=self._device).float() for name in ("mean", "matrix"))
        return self._read(pairs, lambda states: ((states - mean) @ matrix / STATE_STEP).round().clip(-127, 127).char())

    def _read(self, pairs: Sequence[Pair], reduced: Callable[[Tensor], Tensor]) -> list[dict[str, NDArray]]:
        """The states are `reduced` before they leave the device."""
        coded = self._tokenizer.encode_batch(list(pairs))
        order = sorted(range(len(coded)), key=lambda index: -len(coded[index]))
        order = [index for index in order if len(coded[index]) <= self._max_tokens]
        read: list[dict[str, NDArray]] = [{} for _ in pairs]

        def run(batch: list[int]) -> None:
            tensors = self._run(inputs_of([coded[index] for index in batch]))
            tensors["states"] = reduced(tensors["states"])
            outputs = {name: each.cpu().numpy() for name, each in tensors.items()}
            for row, index in enumerate(batch):
                read[index] = self._tokens(coded[index], {name: array[row] for name, array in outputs.items()})

        side_by_side(run, list(lazy_groups_of(order, self._batch_size)), self._threads)
        return read

    def _tokens(self, coded: Encoding, outputs: dict[str, NDArray]) -> dict[str, NDArray]:
        places = np.fromiter(chain.from_iterable(coded.offsets), np.int32).reshape(-1, 2)
        side = np.array([-1 if each is None else each for each in coded.sequence_ids], np.int8)
        kept = np.flatnonzero((side >= 0) & (places[:, 0] < places[:, 1]))
        scores = np.stack([outputs["start"], outputs["end"]], axis=1).astype(np.float16)
        columns: dict[str, NDArray] = {"side": side, "places": places, "scores": scores, "states": outputs["states"]}
        if set(side[kept]) != {0, 1}:
            return {}
        return {name: column[kept] for name, column in columns.items()} | {"null_scores": scores[0]}


def in_int8(model: HubModel, layer: int) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "teacher.onnx")
        model.write_graph(path, layer)
        quantize(path, path)
        graph = Graph(path)
    return lambda inputs: {name: torch.from_numpy(array) for name, array in graph(inputs).items()}


def in_torch(model: HubModel, layer: int, device: str) -> Run:
    """A GPU's matrix products are in fp16, which is still finer than a CPU's int8."""
    model.model.to(device)

    @torch.no_grad()
    def run(inputs: dict[str, NDArray]) -> dict[str, Tensor]:
        with torch.autocast("cuda", torch.float16, enabled=device != "cpu"):
            outputs = model.scores({name: torch.from_numpy(array).to(device) for name, array in inputs.items()}, layer)
        return {name: each.float() for name, each in zip(OUTPUTS, outputs, strict=True)}

    return run
