"""Opens the files of a model's folder, and names what is wrong with them."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from mc_reader.errors import InputError
from mc_reader.limits import MAX_MODEL_BYTES, check_limit


def settings_of(folder: Path, name: str, newest_version: int) -> dict[str, Any]:
    settings = json.loads(model_file(folder, name).read_bytes())
    if settings["format_version"] > newest_version:
        raise InputError(f"it has format version {settings['format_version']}, which needs a newer mc-plugins")
    return settings


def model_file(folder: Path, name: str) -> Path:
    path = folder / name
    if not path.is_file():
        raise InputError(f"it has no file {name}" if folder.is_dir() else "there is no such folder")
    check_limit(path.stat().st_size, MAX_MODEL_BYTES, name, "bytes")
    return path


@contextmanager
def reading_model(folder: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # onnxruntime, tokenizers and safetensors have no narrower base class.
        cause = error if isinstance(error, InputError) else f"a file is damaged or cut off ({error!r:.300})"
        raise InputError(f"{folder}: not a usable exported reader: {cause}") from None
