"""Where the files that come with the package are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel carries these folders inside the package. In a checkout they lie beside it.
_ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent

CONFIGS = _ROOT / "training_configs"
SAMPLE = _ROOT / "fixtures" / "sample"
SHIPPED_READER = _PACKAGE / "shipped_reader"
