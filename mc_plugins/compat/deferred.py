"""Stand-ins for the libraries that AllenNLP imports at the top of its modules and seldom uses.

Importing them all takes seconds, some no longer have the names that AllenNLP asks for, and one call at import time
downloads NLTK data. A stand-in imports its library on first real use, or says what to install.
"""

import builtins
import pkgutil
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from importlib.util import find_spec
from typing import Any

from mc_plugins.compat.substitutes import SUBSTITUTES

_SAME_NAME = """base58 conllu datasets dill fairscale ftfy h5py lmdb nltk sacremoses scipy spacy tensorboardX termcolor
    torchvision transformers wandb word2number"""
DISTRIBUTIONS = {name: name for name in _SAME_NAME.split()} | {
    "cached_path": "cached-path",
    "huggingface_hub": "huggingface-hub",
    "more_itertools": "more-itertools",
    "rouge": "py-rouge",
    "sklearn": "scikit-learn",
}
"""What to `pip install` for each deferred library."""


class _State(threading.local):
    postponing = False


_state = _State()


@contextmanager
def postponing(enabled: bool = True) -> Iterator[None]:
    """While a module's top level runs, attributes of and calls to a stand-in give further stand-ins."""
    before, _state.postponing = _state.postponing, enabled
    try:
        yield
    finally:
        _state.postponing = before


def _require(library: str) -> None:
    if library not in sys.modules and find_spec(library) is None:
        message = f"This part of AllenNLP needs a package that is not installed: pip install {DISTRIBUTIONS[library]}"
        raise ModuleNotFoundError(message, name=library)


def _load(name: str) -> Any:
    _require(name.partition(".")[0])
    with postponing(False):
        return pkgutil.resolve_name(name)


class _Root:
    """Python cannot swap a class's bases while its only base is `object`."""


class StandIn:
    """Acts as the module, class, function or value with the dotted `name`."""

    def __init__(self, name: str, load: Callable[[], Any] | None = None) -> None:
        self.__name = name
        self.__load = cache(load or (lambda: _load(name)))

    def __getattr__(self, attribute: str) -> Any:
        if attribute.startswith("_StandIn__") or (attribute.startswith("__") and attribute != "__version__"):
            raise AttributeError(attribute)
        name = f"{self.__name}.{attribute}"
        if name in SUBSTITUTES:
            return SUBSTITUTES[name]
        if _state.postponing:
            return StandIn(name)
        target = self.__load()
        return getattr(target, attribute) if hasattr(target, attribute) else _load(name)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        def call() -> Any:
            return self.__load()(*args, **kwargs)

        return StandIn(f"{self.__name}()", call) if _state.postponing else call()

    def __getitem__(self, key: Any) -> Any:
        return self.__load()[key]

    def __instancecheck__(self, instance: object) -> bool:
        # Nothing is an instance of a class whose library has not been imported.
        return self.__name.partition(".")[0] in sys.modules and isinstance(instance, self.__load())

    def __mro_entries__(self, bases: tuple) -> tuple[type]:
        load = self.__load

        class Base(_Root):
            """Takes on the real base class when a subclass is first instantiated."""

            def __new__(cls, *args: Any, **kwargs: Any) -> Any:
                Base.__bases__ = (load(),)
                del Base.__new__
                return cls.__new__(cls)

        return (Base,)

    def __repr__(self) -> str:
        return f"<deferred {self.__name}>"


def import_statement(name: str, scope: Any = None, local: Any = None, fromlist: Any = (), level: int = 0) -> Any:
    """`__import__` for AllenNLP's modules."""
    library = name.partition(".")[0]
    if not level and library in DISTRIBUTIONS:
        if _state.postponing:
            return StandIn(name if fromlist else library)
        _require(library)
    return builtins.__import__(name, scope, local, fromlist, level)
