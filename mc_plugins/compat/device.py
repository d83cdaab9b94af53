"""Chooses the device for every command that is not told one."""

import logging
from functools import cache, wraps
from types import ModuleType
from typing import Any

import torch

logger = logging.getLogger(__name__)


@cache
def default_device() -> int:
    """0 for the first GPU, or -1 for the CPU.

    torch also counts a card whose driver is too old, and calls one available for which it has no kernels.
    """
    if not torch.cuda.device_count():
        return -1
    try:
        torch.ones(1, device="cuda:0").add(1).item()
    except (RuntimeError, AssertionError) as error:
        logger.warning("The CPU is used, as torch cannot use this machine's GPU: %s", str(error).partition("\n")[0])
        return -1
    return 0


def train_on_the_default_device(module: ModuleType) -> None:
    """The stock trainer takes any card that torch counts."""
    stock = module.GradientDescentTrainer.from_partial_objects.__func__

    @wraps(stock)
    def from_partial_objects(cls: Any, *args: Any, cuda_device: Any = None, **kwargs: Any) -> Any:
        return stock(cls, *args, cuda_device=default_device() if cuda_device is None else cuda_device, **kwargs)

    module.GradientDescentTrainer.from_partial_objects = classmethod(from_partial_objects)
