"""Fills in a config's data and vectors from `MC_DATA` and `MC_VECTORS`.

Jsonnet cannot give a variable a default, so the configs hold placeholders. A run's `config.json` has the real paths.
"""

import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from mc_plugins.data.sources import holdouts
from mc_plugins.locations import SAMPLE
from mc_plugins.modules.embedders.word_vectors import NO_VECTORS
from mc_plugins.training import downloads
from mc_plugins.training.reader_layers import reader_layers
from mc_reader.datasets.splits import FIT, split_path
from mc_reader.errors import InputError
from mc_reader.locations import SHIPPED_READER

_TRAIN = {"MC_DATA:fit": FIT, "MC_DATA:train": ""}
_HOLDOUT, _DEV = "MC_DATA:holdout", "MC_DATA:dev"
_VECTORS, _READER, _LAYER = "MC_VECTORS", "MC_READER", "MC_READER:layer"


def resolve_inputs(config: dict[str, Any]) -> None:
    """Replaces the placeholders, in place."""
    _resolve_data(config)
    layers = cache(reader_layers)
    for part in _parts(config):
        for key, value in part.items():
            if value == _VECTORS:
                part[key] = _vectors(part.get("embedding_dim"), _uses_sample(config))
            elif value == _READER:
                part[key] = str(_reader())
            elif value == _LAYER:
                source = part.get("pretrained_file")
                folder = _reader() if source in (None, _READER) else Path(source)
                part[key] = layers(folder, part.get("dropout", 0.0)).get(key)


def sample_notice(config: dict[str, Any]) -> str:
    """Empty unless a resolved config trains on the sample."""
    if not _uses_sample(config):
        return ""
    random = any(NO_VECTORS in part.values() for part in _parts(config))
    return (
        f"This run uses the small bundled sample{' and seeded random word vectors' * random}, so its model is of no "
        "use on real text. Set MC_DATA=squad-v1.1, or MC_DATA=FOLDER, to train on real data."
    )


def _reader() -> Path:
    return Path(os.environ.get(_READER) or SHIPPED_READER).expanduser().absolute()


def _uses_sample(config: dict[str, Any]) -> bool:
    path = config.get("train_data_path")
    return isinstance(path, str) and Path(split_path(path)[0]).resolve() == (SAMPLE / "train.json").resolve()


def _resolve_data(config: dict[str, Any]) -> None:
    """A training file that was named with `-o` never gets the sample's holdout or dev."""
    train, source = config.get("train_data_path"), os.environ.get("MC_DATA")
    dev, wanted = None, _with(train, "") != train
    if wanted or (source and config.get("test_data_path") == _DEV):
        file, dev = _files(source)
        if wanted:
            train = config["train_data_path"] = _with(train, str(file))
    if config.get("validation_data_path") == _HOLDOUT:
        held_out = holdouts(train)
        config["validation_data_path"] = (held_out or None) if isinstance(train, list) else next(iter(held_out), None)
    if config.get("test_data_path") == _DEV:
        config["test_data_path"] = dev and str(dev)
    for key in ("validation_data_path", "test_data_path"):
        if config.get(key, "") is None:
            del config[key]


def _with(data_path: Any, file: str) -> Any:
    if isinstance(data_path, list):
        return [_with(item, file) for item in data_path]
    if isinstance(data_path, dict):
        return {key: _with(value, file) for key, value in data_path.items()}
    return file + _TRAIN[data_path] if isinstance(data_path, str) and data_path in _TRAIN else data_path


def _files(source: str | None) -> tuple[Path, Path | None]:
    if source == "squad-v1.1" and not Path(source).is_dir():
        return downloads.squad()
    folder = Path(source or SAMPLE).expanduser().absolute()
    if not folder.is_dir():
        raise InputError(f"MC_DATA={source}: expected squad-v1.1, or a folder with a file named train*")
    files = sorted(path for path in folder.iterdir() if path.is_file())
    train, dev = ([path for path in files if path.name.lower().startswith(stem)] for stem in ("train", "dev"))
    if len(train) != 1 or len(dev) > 1:
        found = ", ".join(path.name for path in (train + dev if train else files[:20])) or "no files"
        raise InputError(
            f"MC_DATA={source}: expected one file named train* and at most one named dev*, but found {found}. "
            "Link the ones that you want into a folder of their own, or leave MC_DATA unset and name them: "
            """-o '{"train_data_path": "TRAIN#fit", "test_data_path": "DEV"}'"""
        )
    return train[0], dev[0] if dev else None


def _vectors(dim: Any, for_sample: bool) -> str:
    if path := os.environ.get(_VECTORS):
        if not Path(path).expanduser().is_file():
            raise InputError(f"MC_VECTORS={path}: there is no such file")
        return str(Path(path).expanduser().absolute())
    return NO_VECTORS if for_sample else str(downloads.glove(dim))


def _parts(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    for item in value if isinstance(value, list) else ():
        yield from _parts(item)
