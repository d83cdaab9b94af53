"""Changes a library for one of AllenNLP's modules, and for nobody else."""

from types import ModuleType
from typing import Any


def overlay(module: ModuleType, **changes: Any) -> ModuleType:
    """A copy of `module` in which some names mean something else."""
    copy = ModuleType(module.__name__)
    vars(copy).update(vars(module), **changes)
    return copy
