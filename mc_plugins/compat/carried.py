"""Lets an archive carry its transformers' settings and tokenizers, so that it opens with no network.

Stock code fetches the pretrained model again each time, only to replace its weights with the archive's. The files lie
in the run's `vocabulary` folder, which AllenNLP archives whole and in which it skips names with a dot first.
"""

import hashlib
import json
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from pathlib import Path
from types import ModuleType
from typing import Any

from mc_plugins.compat import archives
from mc_reader.hub import PINS

_FOLDER = Path("vocabulary", ".transformers")
_source: ContextVar[tuple[Path, dict[str, Any]] | None] = ContextVar("source", default=None)
"""The folder of the archive that is loading, and the tokenizers that have been read from it."""
_target: ContextVar[Path | None] = ContextVar("target", default=None)
"""The folder of the run that is training."""


def model(name: str, options: dict[str, Any], stock: Callable[..., Any]) -> Any:
    """From an archive, its weights are still to be loaded."""
    key = _key("model", name, options)
    if folder := _stored(key):
        import torch
        from transformers import AutoConfig, AutoModel

        config = AutoConfig.from_pretrained(folder, trust_remote_code=False)
        found = AutoModel.from_config(config, trust_remote_code=False, dtype=config.dtype or torch.float32)
    else:
        found = _from_the_hub(stock, name, options)
    _store(key, found.config)
    return found


def tokenizer(name: str, options: dict[str, Any], stock: Callable[..., Any]) -> Any:
    key = _key("tokenizer", name, options)
    if (source := _source.get()) and (folder := _stored(key)):
        from transformers import AutoTokenizer

        if key not in source[1]:
            source[1][key] = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        found = source[1][key]
    else:
        found = _from_the_hub(stock, name, options)
    _store(key, found)
    return found


def _from_the_hub(stock: Callable[..., Any], name: str, options: dict[str, Any]) -> Any:
    """A stranger's archive gets only what is on this machine already, and never the code that a model may hold."""
    name, _, revision = (name, "", "") if Path(name).exists() else name.partition("@")
    if revision := revision or PINS.get(name, ""):
        options = {"revision": revision} | options
    if not archives.distrusting():
        return stock(name, **options)
    try:
        return stock(name, **options | {"local_files_only": True, "trust_remote_code": False})
    except OSError:
        raise archives.RefusedError(f"it wants to download {name!r}. {archives.IF_TRUSTED}") from None


def _key(kind: str, name: str, options: dict[str, Any]) -> str:
    digest = hashlib.sha256(json.dumps([name, options], sort_keys=True, default=str).encode())
    return f"{kind}-{digest.hexdigest()[:16]}"


def _stored(key: str) -> Path | None:
    source = _source.get()
    if source is None or not (folder := source[0] / key).is_dir():
        return None
    for file in folder.glob("*config.json"):
        archives.check_transformer_settings(file)
    return folder


def _store(key: str, part: Any) -> None:
    if (target := _target.get()) and not (target / key).exists():
        draft = target / f"{key}.part"
        shutil.rmtree(draft, ignore_errors=True)
        part.save_pretrained(draft)
        draft.rename(target / key)


@contextmanager
def _setting(variable: ContextVar, value: Any) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


def store_while_training(train: ModuleType) -> None:
    stock = train._train_worker

    @wraps(stock)
    def work(process_rank: int, params: Any, serialization_dir: Any, *args: Any, **options: Any) -> Any:
        with _setting(_target, None if process_rank else Path(serialization_dir, _FOLDER)):
            return stock(process_rank, params, serialization_dir, *args, **options)

    vars(train)["_train_worker"] = work


def read_while_loading(archival: ModuleType) -> None:
    stock_readers, stock_model = archival._load_dataset_readers, archival._load_model

    def load_dataset_readers(config: Any, serialization_dir: str) -> Any:
        with _setting(_source, (Path(serialization_dir, _FOLDER), {})):
            return stock_readers(config, serialization_dir)

    def load_model(config: Any, weights_path: str, serialization_dir: str, cuda_device: int) -> Any:
        with _setting(_source, (Path(serialization_dir, _FOLDER), {})):
            return stock_model(config, weights_path, serialization_dir, cuda_device)

    vars(archival).update(_load_dataset_readers=load_dataset_readers, _load_model=load_model)
