"""The peer for answering: a Hugging Face QA model in ONNX int8, with batches sorted by length."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from mc_plugins.distillation.transformer import Transformer, inputs_of
from mc_plugins.onnx_graphs import quantize
from mc_reader.datasets.example import Example
from mc_reader.onnx_runtime import onnxruntime

_WINDOW, _STRIDE, _MAX_ANSWER = 384, 128, 30


def prepare(name: str, folder: Path) -> list[Path]:
    """Two graphs: with onnxruntime's usual fusions, and with its transformer optimizer's too."""
    from onnxruntime.transformers.optimizer import optimize_model

    graphs, fp32 = [folder / "plain.onnx", folder / "fused.onnx"], folder / "fp32.onnx"
    folder.mkdir()
    transformer = Transformer(name)
    transformer.tokenizer.save(str(folder / "tokenizer.json"))
    transformer.write_graph(fp32)
    quantize(fp32, graphs[0])
    sizes = {"num_heads": transformer.config.num_attention_heads, "hidden_size": transformer.config.hidden_size}
    optimize_model(str(fp32), "bert", opt_level=0, **sizes).save_model_to_file(str(fp32))
    quantize(fp32, graphs[1], ["MatMul", "Attention"])
    return graphs


class TransformerReader:
    def __init__(self, graph: Path, batch_size: int = 1) -> None:
        self.batch_size = batch_size
        self._session = onnxruntime.InferenceSession(graph)
        self._inputs = [node.name for node in self._session.get_inputs()]
        self._tokenizer = Tokenizer.from_file(str(graph.with_name("tokenizer.json")))
        self._tokenizer.enable_truncation(_WINDOW, stride=_STRIDE, strategy="only_second")

    def answers(self, examples: Sequence[Example]) -> list[str]:
        coded = self._tokenizer.encode_batch([(example.question, example.passage) for example in examples])
        windows = [(index, window) for index, first in enumerate(coded) for window in (first, *first.overflowing)]
        windows.sort(key=lambda item: -len(item[1]))
        best = [(-np.inf, "")] * len(examples)
        for begin in range(0, len(windows), self.batch_size):
            batch = windows[begin : begin + self.batch_size]
            arrays = inputs_of([window for _, window in batch])
            starts, ends = self._session.run(None, {name: arrays[name] for name in self._inputs})
            for (index, window), start, end in zip(batch, starts, ends, strict=True):
                inside = [place for place, sequence in enumerate(window.sequence_ids) if sequence == 1]
                later = np.append(end[inside], [-np.inf] * (_MAX_ANSWER - 1))
                scores = start[inside, None] + np.lib.stride_tricks.sliding_window_view(later, _MAX_ANSWER)
                first, extra = np.unravel_index(scores.argmax(), scores.shape)
                span = slice(window.offsets[inside[first]][0], window.offsets[inside[first + extra]][1])
                best[index] = max(best[index], (scores.max(), examples[index].passage[span]))
        return [text for _, text in best]
