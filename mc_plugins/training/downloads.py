"""SQuAD and GloVe from their makers, kept in AllenNLP's cache folder."""

import hashlib
import shutil
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from allennlp.common.tqdm import Tqdm

from mc_plugins.locations import cached
from mc_reader.atomic import replacing
from mc_reader.errors import InputError

SQUAD_URL = "https://rajpurkar.github.io/SQuAD-explorer/dataset"
SQUAD_SHA256 = {
    "train-v1.1.json": "3527663986b8295af4f7fcdff1ba1ff3f72d07d61a20f487cb238a6ef92fd955",
    "dev-v1.1.json": "95aa6a52d5d6a735563366753ca50492a658031da74f301ac5238b03966972c9",
}
GLOVE_URL = "https://downloads.cs.stanford.edu/nlp/data/glove.6B.zip"
_GLOVE_WIDTHS = (50, 100, 200, 300)


def squad() -> tuple[Path, Path]:
    """The training and the dev file."""
    train, dev = paths = [cached(name) for name in SQUAD_SHA256]
    for path in paths:
        if not path.exists():
            url, remedy = f"{SQUAD_URL}/{path.name}", "Put the files in a folder and set MC_DATA to it."
            with _downloaded(url, remedy) as file:
                content = file.read()
                if hashlib.sha256(content).hexdigest() != SQUAD_SHA256[path.name]:
                    raise ValueError("its checksum is not that of the official file")
            with replacing(path) as target:
                target.write(content)
    return train, dev


def glove(dim: int) -> Path:
    """One download holds all four widths, so all are kept. The zip file's own checksums guard them."""
    remedy = "Set MC_VECTORS to a file of word vectors."
    if dim not in _GLOVE_WIDTHS:
        raise InputError(f"GloVe has no vectors that are {dim} wide. {remedy}")
    path = cached(f"glove.6B.{dim}d.txt")
    if not path.exists():
        with _downloaded(GLOVE_URL, remedy) as file, zipfile.ZipFile(file) as archive:
            for name in (f"glove.6B.{width}d.txt" for width in _GLOVE_WIDTHS):
                with archive.open(name) as member, replacing(cached(name)) as target:
                    shutil.copyfileobj(member, target)
    return path


@contextmanager
def _downloaded(url: str, remedy: str) -> Iterator[IO[bytes]]:
    import requests

    try:
        with requests.get(url, stream=True, timeout=30) as response, TemporaryFile(dir=cached("")) as file:
            response.raise_for_status()
            size = int(response.headers.get("Content-Length", 0)) or None
            with Tqdm.tqdm(desc=url.rpartition("/")[2], total=size, unit="B", unit_scale=True) as progress:
                for chunk in response.iter_content(2**20):
                    progress.update(file.write(chunk))
            file.seek(0)
            yield file
    except (OSError, ValueError, KeyError, zipfile.BadZipFile) as error:
        raise InputError(f"{url} cannot be downloaded: {error}. {remedy}") from None
