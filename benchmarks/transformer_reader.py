"""The peer for answering: a Hugging Face QA model in ONNX int8, with batches sorted by length."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from mc_plugins.formats.example import Example

_WINDOW, _STRIDE, _MAX_ANSWER = 384, 128, 30


def prepare(name: str, cache: Path) -> list[Path]:
    """Two graphs: with onnxruntime's usual fusions, and with its transformer optimizer's too."""
    folder = cache / name.replace("/", "--")
    graphs = [folder / "plain.onnx", folder / "fused.onnx"]
    if not all(graph.exists() for graph in graphs):
        import torch
        from onnxruntime.quantization import quantize_dynamic
        from onnxruntime.transformers.optimizer import optimize_model
        from transformers import AutoModelForQuestionAnswering, AutoTokenizer

        folder.mkdir(parents=True, exist_ok=True)
        AutoTokenizer.from_pretrained(name).backend_tokenizer.save(str(folder / "tokenizer.json"))
        model = AutoModelForQuestionAnswering.from_pretrained(name, attn_implementation="eager").eval()
        ids, names = torch.full((2, 9), 5), ["ids", "mask", "start", "end"]
        mask = (torch.arange(9) < torch.tensor([[9], [6]])).long()
        axes = {name: {0: "batch", 1: "length"} for name in names}
        plain = str(folder / "fp32.onnx")
        options = {"input_names": names[:2], "output_names": names[2:], "dynamic_axes": axes, "dynamo": False}
        torch.onnx.export(model, (ids, mask), plain, **options)
        sizes = {"num_heads": model.config.num_attention_heads, "hidden_size": model.config.hidden_size}
        # Without reduce_range, products overflow on a CPU that lacks VNNI, which costs DistilBERT 5 F1 or more.
        int8 = {"per_channel": True, "reduce_range": True, "extra_options": {"DefaultTensorType": 1}}
        quantize_dynamic(plain, graphs[0], ["MatMul"], **int8)
        optimize_model(plain, "bert", opt_level=0, **sizes).save_model_to_file(plain)
        quantize_dynamic(plain, graphs[1], ["MatMul", "Attention"], **int8)
        Path(plain).unlink()
    return graphs


class TransformerReader:
    def __init__(self, graph: Path, batch_size: int = 1) -> None:
        self.batch_size = batch_size
        self._session = onnxruntime.InferenceSession(graph)
        self._tokenizer = Tokenizer.from_file(str(graph.with_name("tokenizer.json")))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_WINDOW, stride=_STRIDE, strategy="only_second")

    def answers(self, examples: Sequence[Example]) -> list[str]:
        coded = self._tokenizer.encode_batch([(example.question, example.passage) for example in examples])
        windows = [(index, window) for index, first in enumerate(coded) for window in (first, *first.overflowing)]
        windows.sort(key=lambda item: -len(item[1]))
        best = [(-np.inf, "")] * len(examples)
        for begin in range(0, len(windows), self.batch_size):
            batch = windows[begin : begin + self.batch_size]
            ids, mask = np.zeros((2, len(batch), len(batch[0][1])), np.int64)
            for row, (_, window) in enumerate(batch):
                ids[row, : len(window)], mask[row, : len(window)] = window.ids, 1
            starts, ends = self._session.run(None, {"ids": ids, "mask": mask})
            for (index, window), start, end in zip(batch, starts, ends, strict=True):
                inside = [place for place, sequence in enumerate(window.sequence_ids) if sequence == 1]
                later = np.append(end[inside], [-np.inf] * (_MAX_ANSWER - 1))
                scores = start[inside, None] + np.lib.stride_tricks.sliding_window_view(later, _MAX_ANSWER)
                first, extra = np.unravel_index(scores.argmax(), scores.shape)
                span = slice(window.offsets[inside[first]][0], window.offsets[inside[first + extra]][1])
                best[index] = max(best[index], (scores.max(), examples[index].passage[span]))
        return [text for _, text in best]
