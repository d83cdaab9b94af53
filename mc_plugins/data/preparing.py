"""Makes batches in other processes, ahead of the steps that take them."""

import copyreg
import gc
import io
import pickle
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import fields
from typing import Any

import numpy as np
import torch
from allennlp.common.util import is_distributed
from numpy.typing import NDArray
from torch.utils.data import DataLoader, Dataset

from mc_plugins.compat.device import default_device
from mc_reader.datasets.example import Example, Span
from mc_reader.garbage_collection import garbage_collection_paused
from mc_reader.reading.graph import usable_cores
from mc_reader.text.tokens import Tokens
from mc_reader.text.windows import Window

CAN_FORK = sys.platform == "linux"
"""The processes inherit the data, which would take longer to send than to use."""
_MOST_PROCESSES = 8


def default_processes() -> int:
    """A GPU's step leaves the cores free to make batches. A CPU's step needs them all itself."""
    if not CAN_FORK or default_device() < 0:
        return 0
    trainers = torch.cuda.device_count() if is_distributed() else 1
    return min(max(usable_cores() // trainers - 2, 0), _MOST_PROCESSES)


def prepared(make: Callable[[Any], Iterable[Any]], jobs: Iterable[Any], processes: int) -> Iterator[Any]:
    """What `make` gives for each of `jobs`, in order. The processes end with the iterator, or with this process."""
    loader = DataLoader(
        _Pickled(make),
        batch_size=None,
        sampler=jobs,
        num_workers=processes,
        collate_fn=list,
        worker_init_fn=lambda _: gc.freeze(),  # A collection would copy every inherited page.
        multiprocessing_context="fork",
        prefetch_factor=1,
        generator=torch.Generator(),
    )
    for job in loader:
        for pickled in job:
            with garbage_collection_paused():
                item = pickle.loads(pickled)
            yield item


class _Pickled(Dataset):
    """Tensors travel as bytes, since containers allow little shared memory."""

    def __init__(self, make: Callable[[Any], Iterable[Any]]) -> None:
        self._make = make

    def __getitem__(self, job: Any) -> Iterator[bytes]:
        for item in self._make(job):
            pickler = pickle.Pickler(file := io.BytesIO(), pickle.HIGHEST_PROTOCOL)
            pickler.dispatch_table = copyreg.dispatch_table | _QUICK_TO_LOAD
            pickler.dump(item)
            yield file.getvalue()


def _as_array(tensor: torch.Tensor) -> Any:
    return torch.from_numpy, (tensor.numpy(),)


def _as_bytes(array: NDArray) -> Any:
    return np.ndarray, (array.shape, array.dtype, bytearray(array.tobytes()))


def _as_arguments(record: Any) -> Any:
    return type(record), tuple(getattr(record, field.name) for field in fields(record))


_QUICK_TO_LOAD: dict[type, Any] = {torch.Tensor: _as_array, np.ndarray: _as_bytes}
"""Loading is the training process's share of the work, and takes several times as long from the usual forms."""
_QUICK_TO_LOAD |= dict.fromkeys((Example, Span, Tokens, Window), _as_arguments)
