"""Finds the span of a text that answers a question, on a CPU, without torch or AllenNLP."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mc_reader.collection.collection import Collection as Collection
    from mc_reader.errors import InputError as InputError
    from mc_reader.extracting.rows import extract as extract
    from mc_reader.reading.reader import Reader as Reader

# Imported on first use, so that a part such as `mc_reader.datasets` does not pay for the others.
_HOMES = {
    "Collection": "collection.collection",
    "InputError": "errors",
    "Reader": "reading.reader",
    "extract": "extracting.rows",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
