"""Finds and reads a training config."""

from pathlib import Path
from typing import Any

from allennlp.common import Params

from mc_plugins.locations import CONFIGS
from mc_plugins.training.inputs import resolve_inputs
from mc_reader.errors import InputError


def read_config(name: str, overrides: str | dict[str, Any] = "") -> Params:
    """`name` is a file, a URL, or an installed config's name."""
    installed = {path.stem: path for path in sorted(CONFIGS.glob("*.jsonnet"))}
    path = name if Path(name).is_file() or "://" in name else installed.get(name.removesuffix(".jsonnet"))
    if path is None:
        raise InputError(f"{name}: there is no such file. The installed configs are {', '.join(installed)}.")
    try:
        params = Params.from_file(str(path), overrides)
    except (RuntimeError, ValueError, AttributeError, TypeError) as error:
        raise InputError(f"{name}, or the overrides: {error}") from None
    resolve_inputs(params.params)
    return params
