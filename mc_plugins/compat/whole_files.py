"""Has stock code write its archive and its best weights whole or not at all."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from types import ModuleType
from typing import Any


def copy_the_best_weights(trainer: ModuleType) -> None:
    """Stock code makes a hard link, which FAT and many network drives refuse."""

    def copy(source: str, target: str) -> None:
        with _taking_the_place_of(Path(target)) as unfinished:
            shutil.copyfile(source, unfinished)

    vars(trainer)["hardlink_or_copy"] = copy


def keep_the_archive_until_the_next_is_whole(archival: ModuleType) -> None:
    stock = archival.archive_model

    @wraps(stock)
    def archive_model(
        serialization_dir: Any, weights: str = "best.th", archive_path: Any = None, *args: Any, **kwargs: Any
    ) -> str:
        path = Path(archive_path or serialization_dir)
        path = path / "model.tar.gz" if path.is_dir() else path
        with _taking_the_place_of(path) as unfinished:
            stock(serialization_dir, weights, unfinished, *args, **kwargs)
        return str(path)

    vars(archival)["archive_model"] = archive_model


@contextmanager
def _taking_the_place_of(path: Path) -> Iterator[Path]:
    unfinished = path.with_name(f".{path.name}.partial")
    try:
        yield unfinished
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)
