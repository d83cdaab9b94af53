"""Bounds the memory of a step whose intermediate values are far larger than its input and output."""

from collections.abc import Callable

import torch
from torch import Tensor


def in_chunks(step: Callable[[Tensor], Tensor], inputs: Tensor, size: int, dim: int) -> Tensor:
    """`step(inputs)`, computed for `size` slices along `dim` at a time."""
    if torch.jit.is_tracing():  # A trace would fix the number of chunks, and with it the input's size.
        return step(inputs)
    return torch.cat([step(chunk) for chunk in inputs.split(size, dim)], dim)
