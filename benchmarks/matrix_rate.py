"""How close an exported reader's network runs to one core's rate for large matrix products."""

import json
import math
import time
import timeit
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch

from mc_plugins import Reader
from mc_reader.datasets.example import Example
from mc_reader.onnx_runtime import onnxruntime
from mc_reader.reading.exported import ENCODER, SCORER, ExportedNetwork


def machine_rate(size: int = 1024) -> float:
    """GFLOP/s."""
    threads, matrix = torch.get_num_threads(), torch.rand(size, size)
    torch.set_num_threads(1)
    seconds = min(timeit.repeat(lambda: matrix @ matrix, number=1, repeat=20))
    torch.set_num_threads(threads)
    return 2e-9 * size**3 / seconds


def network_rate(folder: Path, examples: Sequence[Example], work: Path) -> float:
    """GFLOP/s: the operations of the graphs' matrix products, over the time of all their nodes."""
    network = ExportedNetwork(folder, threads=1)
    encoder, scorer = network.encoder, network.scorer = _Recorded(network.encoder), _Recorded(network.scorer)
    Reader(network).answer_examples(examples)
    operations = _operations(folder / ENCODER, encoder.calls, work) + _operations(folder / SCORER, scorer.calls, work)
    return 1e-9 * operations / (encoder.seconds + scorer.seconds)


class _Recorded:
    def __init__(self, graph: Any) -> None:
        self.graph, self.calls, self.seconds = graph, [], 0.0

    def __call__(self, arrays: dict[str, Any], alone: bool) -> Any:
        self.calls.append(arrays)
        began = time.perf_counter()
        outputs = self.graph(arrays, alone)
        self.seconds += time.perf_counter() - began
        return outputs


def _operations(graph: Path, calls: list[dict[str, Any]], work: Path) -> int:
    """A profile of the same calls, with no node fused, has each product's shapes."""
    options = onnxruntime.SessionOptions()
    options.enable_profiling, options.profile_file_prefix = True, str(work / graph.stem)
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    session = onnxruntime.InferenceSession(graph, options)
    for arrays in calls:
        session.run(None, {node.name: arrays[node.name] for node in session.get_inputs()})
    nodes = [event["args"] for event in json.loads(Path(session.end_profiling()).read_bytes())]
    return sum(
        2 * node["input_type_shape"][0]["float"][-1] * math.prod(node["output_type_shape"][0]["float"])
        for node in nodes
        if node.get("op_name") == "MatMul"
    )
