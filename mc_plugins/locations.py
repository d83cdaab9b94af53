"""Where the files that come with the package are, and where those that it fetches or computes are kept."""

import os
from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel carries these folders inside the package. In a checkout they lie beside it.
_ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent

CONFIGS = _ROOT / "training_configs"
SAMPLE = _ROOT / "fixtures" / "sample"


def cached(name: str) -> Path:
    """A place in AllenNLP's cache folder."""
    folder = Path(os.environ.get("ALLENNLP_CACHE_ROOT", Path.home() / ".allennlp"), "mc_plugins").absolute()
    folder.mkdir(parents=True, exist_ok=True)
    return folder / name
