"""Loads AllenNLP's modules with an `import` statement of their own, then patches them in memory."""

import builtins
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType

from mc_plugins.compat import deferred
from mc_plugins.compat.patches import PATCHES


class CompatLoader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = {**vars(builtins), "__import__": deferred.import_statement}
        with deferred.postponing():
            super().exec_module(module)
        for patch in PATCHES.get(module.__name__, ()):
            patch(module)


def find_spec(name: str, path: Sequence[str] | None) -> ModuleSpec | None:
    spec = PathFinder.find_spec(name, path)
    if spec and isinstance(spec.loader, SourceFileLoader):
        spec.loader = CompatLoader(name, spec.loader.path)
    return spec
