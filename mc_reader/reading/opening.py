"""Tells what kind of model a name or path stands for, and opens it."""

import os
import re
from collections.abc import Callable
from pathlib import Path

from mc_reader.locations import SHIPPED_READER
from mc_reader.reading import exported, transformer
from mc_reader.reading.network import Network

_HUB_NAME = re.compile(r"(\w[\w.-]*)/\w[\w.-]*(@\S+)?(?<!\.tar\.gz)")


def model_source(given: str | os.PathLike[str]) -> str | Path:
    """A name on the hub, or an absolute path. A mistyped path below a folder that exists is not sent to the hub."""
    if isinstance(given, str) and (name := _HUB_NAME.fullmatch(given)) and not Path(name[1]).exists():
        return given
    return Path(given).absolute()


def open_network(source: str | Path | None, threads: int | None, open_archive: Callable[[Path], Network]) -> Network:
    source = source or SHIPPED_READER
    if isinstance(source, Path):
        if source.is_file() or ((source / "vocabulary").is_dir() and not (source / exported.SETTINGS).exists()):
            return open_archive(source)
        if (source / exported.SETTINGS).exists() or not _holds_a_transformer(source):
            return exported.ExportedNetwork(source, threads)
    from mc_reader.reading.converted import converted

    return transformer.TransformerNetwork(converted(str(source)), threads)


def _holds_a_transformer(folder: Path) -> bool:
    return any((folder / name).is_file() for name in ("config.json", transformer.SETTINGS))
