"""SQuAD and GloVe from their makers, kept in AllenNLP's cache folder."""

import hashlib
import shutil
import time
import zipfile
import zlib
from collections.abc import Callable
from http import HTTPStatus
from pathlib import Path

from allennlp.common.tqdm import Tqdm
from filelock import FileLock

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
_TRIES, _PAUSE_SECONDS = 3, 2


def squad() -> tuple[Path, Path]:
    """The training and the dev file."""
    train, dev = paths = [cached(name) for name in SQUAD_SHA256]
    for path in paths:
        _fetch(f"{SQUAD_URL}/{path.name}", path, _keep_squad, "Put the files in a folder and set MC_DATA to it.")
    return train, dev


def glove(dim: int) -> Path:
    """One download holds all four widths, so all are kept. The zip file's own checksums guard them."""
    remedy = "Set MC_VECTORS to a file of word vectors."
    if dim not in _GLOVE_WIDTHS:
        raise InputError(f"GloVe has no vectors that are {dim} wide. {remedy}")
    path = cached(f"glove.6B.{dim}d.txt")
    _fetch(GLOVE_URL, path, _keep_glove, remedy)
    return path


def _keep_squad(download: Path) -> None:
    if hashlib.sha256(download.read_bytes()).hexdigest() != SQUAD_SHA256[download.stem]:
        raise ValueError("its checksum is not that of the official file")
    download.replace(cached(download.stem))


def _keep_glove(download: Path) -> None:
    with zipfile.ZipFile(download) as archive:
        for name in (f"glove.6B.{width}d.txt" for width in _GLOVE_WIDTHS):
            with archive.open(name) as member, replacing(cached(name)) as target:
                shutil.copyfileobj(member, target)
    download.unlink()


def _fetch(url: str, wanted: Path, keep: Callable[[Path], None], remedy: str) -> None:
    """`keep` checks the download and makes `wanted` of it. What has arrived stays for the next try, unless faulty."""
    if wanted.exists():
        return
    partial = cached(f"{url.rpartition('/')[2]}.partial")
    with FileLock(f"{partial}.lock"):
        if wanted.exists():  # Another run has fetched it meanwhile.
            return
        try:
            _complete(url, partial)
            keep(partial)
        except (OSError, ValueError, KeyError, zipfile.BadZipFile, zlib.error) as error:
            if not isinstance(error, OSError):
                partial.unlink()
            raise InputError(f"{url} cannot be downloaded: {error}. {remedy}") from None


def _complete(url: str, partial: Path) -> None:
    """Goes on after a dropped connection, for as long as the file grows."""
    import requests

    partial.touch()
    largest, fruitless = partial.stat().st_size, 0
    while True:
        try:
            return _append_the_rest(url, partial)
        except (requests.ConnectionError, requests.Timeout, requests.exceptions.ChunkedEncodingError):
            size = partial.stat().st_size
            largest, fruitless = max(size, largest), 0 if size > largest else fruitless + 1
            if fruitless == _TRIES:
                raise
            time.sleep(_PAUSE_SECONDS * fruitless)


def _append_the_rest(url: str, partial: Path) -> None:
    import requests

    have = partial.stat().st_size
    # A range counts the bytes as they are sent, so they must not be compressed.
    headers = {"Range": f"bytes={have}-", "Accept-Encoding": "identity"}
    with requests.get(url, headers=headers, stream=True, timeout=30) as response:
        if response.status_code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:  # Nothing was missing.
            return
        response.raise_for_status()
        have = have if response.status_code == HTTPStatus.PARTIAL_CONTENT else 0
        rest = int(response.headers.get("Content-Length", 0))
        sizes = {"initial": have, "total": have + rest if rest else None, "unit": "B", "unit_scale": True}
        with partial.open("ab" if have else "wb") as file, Tqdm.tqdm(desc=partial.stem, **sizes) as progress:
            for chunk in response.iter_content(2**16):
                progress.update(file.write(chunk))
