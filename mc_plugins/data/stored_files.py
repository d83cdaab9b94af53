"""Files that a model needs besides its weights: frozen tables and the tokenizer.

They lie in the run's `vocabulary` folder, which AllenNLP archives whole and in which it skips names with a dot first.
So they are stored once, not in each checkpoint, and an archive needs no other file.
"""

from collections.abc import Callable
from pathlib import Path
from typing import IO

from mc_reader.atomic import replacing


def stored_path(serialization_dir: str | Path | None, name: str) -> Path | None:
    """The stored file, if there is one."""
    path = serialization_dir and _path(serialization_dir, name)
    return path if path and path.is_file() else None


def store(serialization_dir: str | Path | None, name: str, write: Callable[[IO[bytes]], object]) -> None:
    if serialization_dir:
        path = _path(serialization_dir, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as file:
            write(file)


def _path(serialization_dir: str | Path, name: str) -> Path:
    return Path(serialization_dir, "vocabulary", f".{Path(name).name}")
