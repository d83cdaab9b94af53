"""Tells whether the files that a config trains on have changed."""

import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mc_reader.datasets.splits import split_path
from mc_reader.errors import InputError

_INPUT_KEYS = ("_data_path", "pretrained_file", "word_pieces")


def input_digests(config: dict[str, Any], output: Path) -> dict[str, str]:
    """Of the data, the vectors and the reader to start from, by path. The folder `output` is bound to change."""
    digests = {}
    for path in dict.fromkeys(path for key, path in named_paths(config) if key.endswith(_INPUT_KEYS)):
        for file in sorted(path.iterdir()) if path.is_dir() and path.resolve() != output.resolve() else [path]:
            if file.is_file():
                with file.open("rb") as content:
                    digests[str(file)] = hashlib.file_digest(content, "sha256").hexdigest()
    return digests


def check_unchanged(before: dict[str, str], now: dict[str, str], output: Path) -> None:
    if changed := [path for path, digest in before.items() if now.get(path) != digest]:
        raise InputError(
            f"{changed[0]}: it has changed since the training in {output} began, so that cannot go on. "
            "Put the earlier file back, or start again in another folder."
        )


def named_paths(value: Any, key: str = "") -> Iterator[tuple[str, Path]]:
    """Each setting that names a file or folder, with its key."""
    if isinstance(value, dict):
        for name, item in value.items():  # A data path may be a mapping, with a file for each task.
            yield from named_paths(item, key if key.endswith(_INPUT_KEYS) else name)
    elif isinstance(value, list):
        for item in value:
            yield from named_paths(item, key)
    elif isinstance(value, str) and value:
        try:
            path = Path(split_path(value)[0])
            exists = path.exists()
        except OSError:  # Not every text can be a file's name.
            return
        if exists:
            yield key, path
