"""Where the reader that comes with the package is."""

from pathlib import Path

SHIPPED_READER = Path(__file__).parent / "shipped"
