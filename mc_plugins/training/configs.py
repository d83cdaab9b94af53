"""Finds and reads a training config. `compat` sends every call of `Params.from_file` but an archive's here."""

import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from allennlp.common import Params
from allennlp.common import params as stock
from allennlp.common.checks import ConfigurationError
from allennlp.common.file_utils import cached_path

from mc_plugins.locations import CONFIGS
from mc_plugins.training.inputs import resolve_inputs
from mc_reader.errors import InputError

_RECIPE = "recipe."


def read_config(name: str, overrides: str | dict[str, Any] = "") -> Params:
    """`Params.from_file`, with an `InputError` for whatever is wrong."""
    try:
        return Params.from_file(name, overrides)
    except InputError:
        raise
    except FileNotFoundError as error:
        raise InputError(str(error)) from None
    except (RuntimeError, ValueError, AttributeError, TypeError, ConfigurationError) as error:
        raise InputError(f"{name}, or the overrides: {error}") from None


def evaluate(name: str | os.PathLike, overrides: str | dict[str, Any], variables: dict[str, str]) -> dict[str, Any]:
    """`name` is a file, a URL, or an installed config's name. It may import `training_configs/...` from anywhere.

    Overrides of `recipe.NAME` act before the config is evaluated, the others after, and last come the placeholders.
    """
    import _jsonnet

    variables = stock._environment_variables() | variables
    changes = stock.parse_overrides(json.dumps(overrides) if isinstance(overrides, dict) else overrides, variables)
    recipe = {key.removeprefix(_RECIPE): changes.pop(key) for key in list(changes) if key.startswith(_RECIPE)}
    path = _find(str(name))

    def run(function: Callable[..., str], *arguments: str) -> Any:
        return json.loads(function(*arguments, ext_vars=variables, jpathdir=str(CONFIGS.parent)))

    if recipe:
        source = f"(import {json.dumps(str(Path(path).absolute()))})"
        known = run(_jsonnet.evaluate_snippet, "recipe", f"std.objectFields(({{recipe: {{}}}} + {source}).recipe)")
        if unknown := [key for key in recipe if key not in known]:
            raise InputError(f"{name} has no recipe.{unknown[0]}. Its recipe has {', '.join(known) or 'nothing'}.")
        config = run(_jsonnet.evaluate_snippet, "recipe", f"{source} + {{recipe+:: {json.dumps(recipe)}}}")
    else:
        config = run(_jsonnet.evaluate_file, path)
    config = stock.with_overrides(config, changes) if changes else config
    resolve_inputs(config)
    return config


def _find(name: str) -> str:
    if Path(name).is_file() or "://" in name:
        return cached_path(name)
    installed = {path.stem: path for path in sorted(CONFIGS.glob("*.jsonnet"))}
    if path := installed.get(name.removeprefix("training_configs/").removesuffix(".jsonnet")):
        return str(path)
    raise FileNotFoundError(f"{name}: there is no such file. The installed configs are {', '.join(installed)}.")
