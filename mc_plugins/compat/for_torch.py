"""Patches for what torch has changed since 1.12. None lets `torch.load` unpickle anything that can run code."""

import pickle
from collections.abc import Iterable
from functools import wraps
from types import ModuleType
from typing import Any

import numpy as np
import torch
from torch import Tensor

from mc_plugins.compat.overlay import overlay

_NUMPY_NUMBERS = [np.float64(0).__reduce__()[0], np.dtype, np.dtypes.Float64DType, np.dtypes.Int64DType]


def drop_verbose(schedulers: ModuleType) -> None:
    """torch's `ReduceLROnPlateau` no longer takes `verbose`."""

    def plateau(*args: Any, verbose: bool = False, **options: Any) -> Any:
        return torch.optim.lr_scheduler.ReduceLROnPlateau(*args, **options)

    lenient = overlay(torch.optim.lr_scheduler, ReduceLROnPlateau=plateau)
    vars(schedulers)["torch"] = overlay(torch, optim=overlay(torch.optim, lr_scheduler=lenient))


def numbers_mean_cuda(util: ModuleType) -> None:
    """A number now means whatever accelerator there is, and with none fails before AllenNLP can say what to set."""
    stock = util.int_to_device

    @wraps(stock)
    def int_to_device(device: Any) -> torch.device:
        return torch.device("cuda", device) if isinstance(device, int) and device >= 0 else stock(device)

    vars(util)["int_to_device"] = int_to_device


def cache_tensors_readably(file_utils: ModuleType) -> None:
    """`TensorCache` writes the highest pickle protocol, and torch's safe loader reads only its own."""
    vars(file_utils)["pickle"] = overlay(pickle, HIGHEST_PROTOCOL=torch.serialization.DEFAULT_PROTOCOL)


def resume_with_numpy_numbers(checkpointer: ModuleType) -> None:
    """Several schedulers compute their rates with NumPy, and a checkpoint holds them."""
    stock = checkpointer.Checkpointer.load_checkpoint

    @wraps(stock)
    def load_checkpoint(self: Any) -> Any:
        with torch.serialization.safe_globals(_NUMPY_NUMBERS):  # type: ignore[arg-type]
            return stock(self)

    checkpointer.Checkpointer.load_checkpoint = load_checkpoint


def clip_sparse_gradients(trainer: ModuleType) -> None:
    """torch has no norm for the gradient of an embedding with `sparse: true`."""
    vars(trainer)["clip_grad_norm_"] = clip_grad_norm_


def clip_grad_norm_(parameters: Iterable[Tensor], max_norm: float) -> Tensor:
    parameters = list(parameters)
    gradients = [each.grad for each in parameters if each.grad is not None]
    norm = torch.nn.utils.get_total_norm([each.coalesce().values() if each.is_sparse else each for each in gradients])
    foreach = False if any(each.is_sparse for each in gradients) else None
    torch.nn.utils.clip_grads_with_norm_(parameters, max_norm, norm, foreach)
    return norm


def compare_integers(diff: ModuleType) -> None:
    """`allennlp diff` takes a mean squared error, which fails on batch norm's counter and on any other integer."""
    stock = diff.checkpoint_diff

    @wraps(stock)
    def checkpoint_diff(state_dict_a: dict, state_dict_b: dict, *args: Any, **options: Any) -> Any:
        first, second = ({name: each.float() for name, each in state.items()} for state in (state_dict_a, state_dict_b))
        return stock(first, second, *args, **options)

    vars(diff)["checkpoint_diff"] = checkpoint_diff
