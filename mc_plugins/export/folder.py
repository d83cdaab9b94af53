"""Writes an exported folder."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.numpy import save
from torch import Tensor

from mc_plugins.data.indexers import WORD_NAMESPACE, ArrayIndexer
from mc_plugins.models.bidaf import Bidaf
from mc_plugins.models.slots import LAYER_SLOTS
from mc_plugins.modules.embedders.frozen_table import FrozenTable
from mc_plugins.modules.encoded_text import EncodedText
from mc_plugins.predictors.archive_network import ArchiveNetwork
from mc_reader.conversion.onnx_graphs import quantize, trace
from mc_reader.errors import InputError
from mc_reader.reading import exported

# Unequal lengths and an odd count, so that no size is mistaken for another.
_PASSAGES = ["one two three four five six seven eight nine ten eleven twelve", "one two", "three"]
_QUESTIONS = ["one two", "three", "four five six"]


def write_folder(network: ArchiveNetwork, config: dict[str, Any], folder: Path, int8: bool) -> None:
    """`config` is the model's."""
    model = network.model
    if not isinstance(model, Bidaf):
        raise InputError("only the model 'mc_bidaf' can be exported, not a baseline")
    for name, indexer in network.indexers.items():
        if not isinstance(indexer, ArrayIndexer):
            raise InputError(f"the indexer '{name}' cannot run without AllenNLP; only those named mc_* can be exported")
    features = {name: indexer.feature for name, indexer in network.indexers.items()}
    embedders = [module for module in model.modules() if isinstance(module, FrozenTable)]
    tables = {exported.table_name(index): embedder.table for index, embedder in enumerate(embedders)}
    for name, graph in _graphs(network, features, embedders, tables).items():
        (folder / name).write_bytes(graph)
        if int8:
            quantize(folder / name, folder / name)
    for name, table in tables.items():
        np.save(folder / f"{name}.npy", table.numpy())
    weights = {name: each.half() if each.dim() > 1 else each for name, each in model.answering_weights().items()}
    (folder / exported.WEIGHTS).write_bytes(save({name: each.numpy().copy() for name, each in weights.items()}))
    (folder / exported.TOKENIZER).write_text(network.tokenizer.definition, encoding="utf-8")
    if "words" in features.values():
        (folder / exported.WORDS).write_bytes(
            "\n".join(model.vocab.get_token_to_index_vocabulary(WORD_NAMESPACE)).encode()
        )
    settings = {
        "format_version": exported.FORMAT_VERSION,
        "features": list(features.values()),
        "tables": len(tables),
        "windowing": asdict(network.windowing),
        "calibration": asdict(network.calibration),
        "skimming": network.skimming and {"least_probability": network.skimming.least_probability},
        "layers": {slot: config[slot] for slot in LAYER_SLOTS if config.get(slot) is not None},
    }
    (folder / exported.SETTINGS).write_text(json.dumps(settings, indent=2) + "\n")


def _graphs(
    network: ArchiveNetwork, features: dict[str, str], embedders: list[FrozenTable], tables: dict[str, Tensor]
) -> dict[str, bytes]:
    model = network.model

    def example(texts: list[str]) -> dict[str, Tensor]:
        tensors = network.tensors(network.tokenizer(texts))
        return tables | {feature: tensors[name]["tokens"] for name, feature in features.items()}

    def text(inputs: dict[str, Tensor], prefix: str = "") -> Any:
        for embedder, name in zip(embedders, tables, strict=True):
            embedder.table = inputs[name]
        return {name: {"tokens": inputs[prefix + feature]} for name, feature in features.items()}

    def encode(inputs: dict[str, Tensor]) -> list[Tensor]:
        return [part.clone() for part in model.encode_passage(text(inputs))]

    def score(inputs: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        return model.span_scores(EncodedText(*(inputs[name] for name in exported.ENCODED)), text(inputs))

    def skim(inputs: dict[str, Tensor]) -> list[Tensor]:
        return [model.sentence_scores(text(inputs), text(inputs, exported.ASKED), inputs["sentences"])]

    try:
        with torch.no_grad():
            encoded = dict(zip(exported.ENCODED, encode(example(_PASSAGES)), strict=True))
        graphs = {
            exported.ENCODER: trace(model, encode, example(_PASSAGES), exported.ENCODED),
            exported.SCORER: trace(model, score, example(_QUESTIONS) | encoded, ("start", "end")),
        }
        if model.skimmer:
            asked = {exported.ASKED + name: each for name, each in example(_QUESTIONS).items() if name not in tables}
            sentences = torch.arange(encoded["mask"].shape[1]).expand_as(encoded["mask"]) // 5
            graphs[exported.SKIMMER] = trace(
                model, skim, example(_PASSAGES) | asked | {"sentences": sentences}, ["scores"]
            )
        return graphs
    except RuntimeError as error:
        raise InputError(f"a part of the model cannot be exported to ONNX: {str(error)[:500]}") from error
    finally:
        text(tables | dict.fromkeys(features.values(), torch.empty(0)))
