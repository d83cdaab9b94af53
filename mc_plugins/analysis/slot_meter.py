"""Shares out a growing quantity, such as the time, among the parts of a model."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

from torch import nn


def slots(model: nn.Module) -> dict[str, nn.Module]:
    """The model's direct parts, by their keys in a config. Stock models put an underscore before those."""
    return {name.lstrip("_") or name: part for name, part in model.named_children()}


@contextmanager
def metering(model: nn.Module, read: Callable[[], float]) -> Iterator[dict[str, float]]:
    """Counts how much `read()` grows while each slot runs. What one slot calls counts for it, even another slot."""
    spent = defaultdict[str, float](float)
    depth, began = 0, 0.0

    def enter(*_: object) -> None:
        nonlocal depth, began
        depth += 1
        if depth == 1:
            began = read()

    def leave(name: str, *_: object) -> None:
        nonlocal depth
        depth -= 1
        if depth == 0:
            spent[name] += read() - began

    with ExitStack() as hooks:
        for name, slot in slots(model).items():
            for part in _called(slot):
                hooks.enter_context(part.register_forward_pre_hook(enter))
                hooks.enter_context(part.register_forward_hook(partial(leave, name)))
        yield spent


def _called(slot: nn.Module) -> Iterator[nn.Module]:
    """A list of modules is never called itself."""
    if isinstance(slot, nn.ModuleList | nn.ModuleDict):
        for part in slot.children():
            yield from _called(part)
    else:
        yield slot
