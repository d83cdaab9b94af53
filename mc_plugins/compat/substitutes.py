"""What AllenNLP gets in place of library names that are gone, or too slow to import for what it does with them."""

import os
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any, NoReturn

import filelock
import torch


class AdamW(torch.optim.AdamW):
    """transformers 5 has no `AdamW`. torch's is the same optimizer, always with bias correction."""

    def __init__(self, params: Any, correct_bias: bool = True, **options: Any) -> None:
        if not correct_bias:
            raise ValueError("huggingface_adamw needs correct_bias: true, since it runs on torch's AdamW")
        super().__init__(params, **options)


class RemovedFromHub:
    """huggingface_hub 1.0 has neither `HfFolder` nor `Repository`, on which `allennlp push-to-hf` is built."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        self.get_token()

    @staticmethod
    def get_token() -> NoReturn:
        raise OSError("push-to-hf does not work with current huggingface_hub. Upload the archive with `hf upload`.")


def cached_path(location: Any, extract_archive: bool = False, **options: Any) -> Any:
    """Importing `cached_path` loads two cloud clients, which takes a second. A local file needs neither."""
    if not extract_archive and Path(location).exists():
        return Path(location)
    import cached_path

    return cached_path.cached_path(location, extract_archive=extract_archive, **options)


def file_lock(path: str, timeout: float = -1, read_only_ok: bool = False) -> AbstractContextManager:
    """Every vocabulary is read under a lock named `.lock`, which needs no `cached_path` and may be read-only."""
    lock = Path(path)
    if lock.name != ".lock":
        from cached_path.file_lock import FileLock

        return FileLock(path, timeout=timeout, read_only_ok=read_only_ok)
    if read_only_ok and not os.access(lock if lock.exists() else lock.parent, os.W_OK):
        return nullcontext()
    return filelock.FileLock(path, timeout)


SUBSTITUTES = {
    "transformers.AdamW": AdamW,
    "huggingface_hub.HfFolder": RemovedFromHub,
    "huggingface_hub.Repository": RemovedFromHub,
    "cached_path.cached_path": cached_path,
    "cached_path.file_lock.FileLock": file_lock,
}
