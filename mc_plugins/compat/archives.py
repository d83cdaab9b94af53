"""Makes `load_archive` safe for an archive from a stranger.

Stock code unpacks the tar unchecked, evaluates `config.json` as Jsonnet, and builds whatever that names.
Weights need nothing from us: current torch unpickles only tensors.
"""

import inspect
import json
import os
import pickle
import re
import shutil
import sys
import tarfile
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, wraps
from pathlib import Path, PurePosixPath
from types import ModuleType
from typing import Any

MAX_BYTES = 2**32
MAX_MEMBERS = 1000
MAX_CONFIG_BYTES = 2**22
MAX_EXPANSION = 100
"""Weights hardly compress, and text about fivefold."""
TRUST = "MC_TRUST_ARCHIVES"
IF_TRUSTED = f"If you trust it, set {TRUST}=1"

_BUILT_ON_LOADING = ("model", "vocabulary", "dataset_reader", "validation_dataset_reader")
_BUILT_BY_EVALUATE = ("data_loader", "validation_data_loader", "evaluation")
_SPACY_MODEL = re.compile(r"[a-z]{2,3}_(core|ent|dep|sent)_\w+")
_OUTSIDE = ("socket.connect", "socket.getaddrinfo")
_guarded = ContextVar("guarded", default=False)


class RefusedError(Exception):
    pass


def distrusting() -> bool:
    """Whether this thread is building the parts of an archive that the user has not said to trust."""
    return _guarded.get()


def check_type_name(name: str) -> None:
    if _guarded.get() and (cause := why_unsafe("type", name)):
        raise RefusedError(cause)


def why_unsafe(name: str, config: Any, guarded: bool = False) -> str:
    """For a part of a stranger's config. Empty if it is safe or trusted.

    AllenNLP imports the module of a type that has a dot in it. Unless the part is built while types are `guarded`,
    any string in it may stand for one.
    """
    for key, value in () if os.environ.get(TRUST) else _settings(name, config):
        dotted = not guarded and isinstance(value, str) and "." in value
        if danger := _danger(key, value) or (dotted and f"would import a module for {value!r}"):
            return f"its setting '{key}' {danger}. {IF_TRUSTED}"
    return ""


def check_transformer_settings(file: Path) -> None:
    """For the JSON of a transformer or its tokenizer that an archive carries. It needs to name no other file."""
    for key, value in _settings(file.name, _plain_json(file)) if _guarded.get() else ():
        if (key.endswith(("_file", "_files")) and value) or _changes_how_transformers_loads(key, value):
            raise RefusedError(f"its transformer's setting '{key}' reaches outside the archive. {IF_TRUSTED}")


def make_safe(archival: ModuleType) -> None:
    from allennlp.common.checks import ConfigurationError

    stock_load, stock_params = archival.load_archive, archival.Params

    class CheckedParams(stock_params):  # type: ignore[valid-type, misc]
        @classmethod
        def from_file(cls, path: str, overrides: Any = "") -> Any:
            if _guarded.get():
                _check_config(Path(path))
            # An archive's config is complete: no name in it stands for a file or a download.
            params = inspect.unwrap(stock_params.from_file.__func__)(stock_params, path, overrides)
            _drop_teachers(params.params)
            return params

    @wraps(stock_load)
    def load_archive(archive_file: Any, *args: Any, **kwargs: Any) -> Any:
        try:
            if "://" not in str(archive_file) and not Path(archive_file).exists():
                raise RefusedError("there is no such file or folder")
            local = archival.cached_path(archive_file)
            with _guard():
                return stock_load(local, *args, **kwargs)
        except pickle.UnpicklingError:
            cause = "its weights hold something other than tensors, and nothing else is unpickled"
        except Exception as error:  # A faulty config or weight file can fail anywhere, in any way.
            if os.environ.get("ALLENNLP_DEBUG"):
                raise
            cause = str(error) if isinstance(error, RefusedError | ConfigurationError) else f"{error!r:.500}"
        raise ConfigurationError(f"{archive_file}: the archive cannot be loaded: {cause}")

    vars(archival).update(load_archive=load_archive, extracted_archive=_extracted, Params=CheckedParams)


@contextmanager
def _guard() -> Iterator[None]:
    """Any component may fetch what one of its settings names, so the network is shut for the loading thread."""
    _watch_sockets()
    token = _guarded.set(not os.environ.get(TRUST))
    try:
        yield
    finally:
        _guarded.reset(token)


@cache
def _watch_sockets() -> None:
    def hook(event: str, _: tuple) -> None:
        if event in _OUTSIDE and _guarded.get():
            raise RefusedError(f"a part of it wants to download something. {IF_TRUSTED}")

    sys.addaudithook(hook)


@contextmanager
def _extracted(path: Any, cleanup: bool = True) -> Iterator[str]:
    folder = tempfile.mkdtemp()
    try:
        _unpack(Path(path), Path(folder))
        yield folder
    except BaseException:
        cleanup = True
        raise
    finally:
        if cleanup:
            shutil.rmtree(folder, ignore_errors=True)


def _unpack(path: Path, folder: Path) -> None:
    room = limit = min(MAX_BYTES, 2**26 + MAX_EXPANSION * path.stat().st_size)
    try:
        with tarfile.open(path, "r:gz") as archive:
            for number, member in enumerate(archive, 1):
                name = PurePosixPath(member.name.replace("\\", "/"))
                if name.is_absolute() or ".." in name.parts or ":" in member.name:
                    raise RefusedError(f"{member.name!r} would lie outside the archive's folder")
                if not (member.isfile() or member.isdir()):
                    raise RefusedError(f"{member.name!r} is a link or a device")
                room -= member.size
                if room < 0 or number > MAX_MEMBERS:
                    raise RefusedError(f"it unpacks to more than {limit:,} bytes or {MAX_MEMBERS:,} files")
                (folder / (name if member.isdir() else name.parent)).mkdir(parents=True, exist_ok=True)
                if source := archive.extractfile(member):
                    with (folder / name).open("wb") as target:
                        shutil.copyfileobj(source, target, 2**20)
            archive.fileobj.read(2**20)  # gzip checks its sum only at the very end.
    except (tarfile.TarError, EOFError, zlib.error) as error:
        raise RefusedError(f"it is cut off, or not a .tar.gz file ({error})") from None


def _plain_json(path: Path) -> Any:
    if not path.is_file() or path.stat().st_size > MAX_CONFIG_BYTES:
        raise RefusedError(f"it has no {path.name}, or one of more than {MAX_CONFIG_BYTES:,} bytes")
    try:
        return json.loads(path.read_text(encoding="utf-8"))
    except ValueError as error:
        raise RefusedError(f"{path.name} is not plain JSON, and Jsonnet could read your files ({error})") from None


def _check_config(path: Path) -> None:
    config = _plain_json(path)
    for part in (*_BUILT_ON_LOADING, *_BUILT_BY_EVALUATE):
        if cause := why_unsafe(part, config.get(part), guarded=part in _BUILT_ON_LOADING):
            raise RefusedError(cause)


def _drop_teachers(config: dict[str, Any]) -> None:
    """Only training needs one, and it would fetch a model and write a cache where the archive says."""
    for key, part in _settings("", config):
        if isinstance(part, dict) and (key.endswith("dataset_reader") or part.get("type") == "mc_squad"):
            part.pop("teacher", None)


def _settings(key: str, value: Any) -> Iterator[tuple[str, Any]]:
    yield key, value
    if isinstance(value, dict | list):
        for name, item in value.items() if isinstance(value, dict) else ((key, item) for item in value):
            yield from _settings(name, item)


def _danger(key: str, value: Any) -> str:
    if key in ("_pretrained", "archive_file", "trust_remote_code", "serialization_dir", "cache_dir") and value:
        return "reaches outside the archive"
    if _changes_how_transformers_loads(key, value):
        return "could make transformers run code"
    if not isinstance(value, str) or key in ("pretrained_file", "directory", "word_pieces"):
        return ""  # These three are read in training only.
    if key == "language" and value.isidentifier() and not _SPACY_MODEL.fullmatch(value):
        return f"would have spaCy import the package {value!r}"
    return f"would fetch {value!r}" if "://" in value else ""


def _changes_how_transformers_loads(key: str, value: Any) -> bool:
    """An implementation with a slash in its name is a kernel from the hub."""
    if "_implementation" in key:
        return "/" in json.dumps(value)
    return not value if key == "weights_only" else key in ("use_kernels", "kernel_config", "gguf_file") and bool(value)
