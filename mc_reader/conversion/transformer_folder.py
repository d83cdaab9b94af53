"""Writes the folder from which a Hugging Face QA model answers without torch."""

import json
from dataclasses import asdict
from pathlib import Path

import numpy as np
import torch

from mc_reader.conversion.hub_model import HubModel, inputs_of
from mc_reader.conversion.onnx_graphs import quantize
from mc_reader.errors import InputError
from mc_reader.reading import transformer
from mc_reader.reading.graph import Graph

_TRIAL = (
    "Who built the mill?",
    "The valley has long lived from grain. Its mill was built by Ada Fenn in 1821, and a flood closed it in 1907.",
)
_LEAST_CORRELATION = 0.9


def write_folder(source: str, folder: Path, fused: bool = True) -> None:
    """The graph is in int8 and, with `fused`, has one operator for attention, unless that spoils the model."""
    from onnxruntime.transformers.optimizer import optimize_model

    model, graph, exact = HubModel(source), folder / transformer.GRAPH, folder / "fp32.onnx"
    settings = {"format_version": transformer.FORMAT_VERSION, "max_tokens": model.max_tokens}
    (folder / transformer.SETTINGS).write_text(json.dumps(settings | {"template": asdict(_template(model, source))}))
    model.tokenizer.save(str(folder / transformer.TOKENIZER), pretty=False)
    model.write_graph(exact)
    if fused:
        sizes = {"num_heads": model.config.num_attention_heads, "hidden_size": model.config.hidden_size}
        optimize_model(str(exact), "bert", opt_level=0, **sizes).save_model_to_file(str(exact))
    quantize(exact, graph, ["MatMul", "Attention", "Gather"])
    if _agrees(model, Graph(graph)):
        exact.unlink()
    elif fused:
        write_folder(source, folder, fused=False)
    else:
        exact.replace(graph)


def _template(model: HubModel, source: str) -> transformer.Template:
    coded = model.tokenizer.encode(*_TRIAL)
    question, passage = (np.flatnonzero(np.array(coded.sequence_ids) == side) for side in (0, 1))
    if not 0 < question[0] < passage[0]:
        raise InputError(f"{source}: its tokenizer does not put a special token first, and then the question")
    return transformer.Template(
        before=coded.ids[: question[0]],
        between=coded.ids[question[-1] + 1 : passage[0]],
        after=coded.ids[passage[-1] + 1 :],
        passage_type=coded.type_ids[passage[0]],
    )


def _agrees(model: HubModel, graph: Graph) -> bool:
    """A few very large activations can drown all others in int8."""
    inputs = inputs_of([model.tokenizer.encode(*_TRIAL)])
    with torch.no_grad():
        expected = model.scores({name: torch.from_numpy(array) for name, array in inputs.items()})[0]
    return bool(np.corrcoef(expected[0], graph(inputs)["start"][0])[0, 1] >= _LEAST_CORRELATION)
