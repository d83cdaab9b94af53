"""The part of a model's config that an exported reader carries, so that fine-tuning can build the same network."""

from pathlib import Path
from typing import Any

from mc_plugins.compat.archives import why_unsafe
from mc_plugins.models.slots import LAYER_SLOTS
from mc_reader.errors import InputError
from mc_reader.reading.exported import load_layers

_CONVOLUTIONS = {"type": "gated_convolutions", "num_layers": 2, "dropout": 0}
_WITHOUT_LAYERS = {
    "phrase_layer": {"type": "chain", "encoders": [{"type": "projection", "output_dim": 128}, _CONVOLUTIONS]},
    "attention": "matching",
    "modeling_layer": {
        "type": "chain",
        "encoders": [_CONVOLUTIONS, {"type": "near_self_attention", "dropout": 0}, _CONVOLUTIONS],
    },
    "span_head": "pointwise",
    "objective": "joint",
}
"""Release 0.1.0 exported no layers, and fine-tuned only readers with these."""


def reader_layers(folder: Path, dropout: float) -> dict[str, Any]:
    """Each slot's config, with `dropout` wherever it names one. None for a slot that is empty."""
    layers = load_layers(folder) or _WITHOUT_LAYERS
    if cause := why_unsafe("layers", layers):
        raise InputError(f"{folder}: {cause}")
    return {slot: _with_dropout(layers.get(slot), dropout) for slot in LAYER_SLOTS}


def _with_dropout(value: Any, dropout: float) -> Any:
    if isinstance(value, dict):
        return {key: dropout if key == "dropout" else _with_dropout(item, dropout) for key, item in value.items()}
    return [_with_dropout(item, dropout) for item in value] if isinstance(value, list) else value
