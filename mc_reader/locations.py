"""Where the reader that comes with the package is, and where what is fetched or computed is kept."""

import os
from pathlib import Path

SHIPPED_READER = Path(__file__).parent / "shipped"


def cache_folder(name: str) -> Path:
    """A place in the user's cache, or in the folder `MC_READER_CACHE`. It may not exist yet."""
    from platformdirs import user_cache_path

    return Path(os.environ.get("MC_READER_CACHE") or user_cache_path("mc-reader", False)).expanduser().absolute() / name
