"""Libraries that only some commands need."""

from collections.abc import Iterator
from contextlib import contextmanager

from mc_reader.errors import InputError


@contextmanager
def needing(extra: str) -> Iterator[None]:
    """Put around the import of a library that comes with `extra`."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(f"this needs {error.name}: install mc-plugins with the extra [{extra}]") from None
