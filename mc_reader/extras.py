"""Libraries that only some commands need."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mc_reader.errors import InputError


@contextmanager
def needing(extra: str) -> Iterator[None]:
    """Put around the import of a library that comes with `extra`."""
    try:
        yield
    except ModuleNotFoundError as error:
        # The two distributions hold the same files, so the advice must not add one to the other.
        in_toolkit = (Path(__file__).parents[1] / "mc_plugins").is_dir()
        name, source = ("mc-plugins", ".") if in_toolkit else ("mc-reader", "./mc_reader")
        remedy = f"install {name} with the extra [{extra}]. In a clone: pip install '{source}[{extra}]'"
        raise InputError(f"this needs {error.name}: {remedy}") from None
