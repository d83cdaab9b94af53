"""Finds the converted copy of a Hugging Face QA model in the cache, and makes it if it is not there."""

import hashlib
import re
import sys
import tempfile
from pathlib import Path

from filelock import FileLock

from mc_reader.extras import needing
from mc_reader.hub import identity
from mc_reader.locations import cache_folder
from mc_reader.reading import transformer


def converted(source: str) -> Path:
    """`source` is a name on the hub, or a folder. Once it is converted, neither the hub nor torch is asked again."""
    if Path(source, transformer.SETTINGS).is_file():
        return Path(source)
    digest = hashlib.sha256(f"{transformer.FORMAT_VERSION} {identity(source)}".encode()).hexdigest()
    name = re.sub(r"[^\w.-]", "-", Path(source).absolute().name)
    folder = cache_folder("models") / f"{name}-{digest[:12]}"
    if not folder.is_dir():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if not folder.is_dir():
                _convert(source, folder)
    return folder


def _convert(source: str, folder: Path) -> None:
    with needing("convert"), tempfile.TemporaryDirectory(dir=folder.parent) as drafts:
        from mc_reader.conversion.transformer_folder import write_folder

        print(f"Converting {source}, once, into {folder}", file=sys.stderr)
        (draft := Path(drafts, "model")).mkdir()
        write_folder(source, draft)
        draft.rename(folder)
