"""Reading comprehension for AllenNLP: find the span of a passage that answers a question."""

from mc_plugins import compat

TYPE_CHECKING = False  # `mc_plugins.pth` imports this file whenever Python starts, and `typing` is slow to import.
if TYPE_CHECKING:
    from mc_plugins.predictors.reader import Reader
    from mc_reader.errors import InputError

__all__ = ["InputError", "Reader"]

compat.install()


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from mc_plugins.predictors.reader import Reader
    from mc_reader.errors import InputError

    return {"InputError": InputError, "Reader": Reader}[name]
