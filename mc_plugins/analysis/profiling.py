"""What it costs a model to answer, as a whole and slot by slot."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import batched
from typing import Any, TypedDict

import numpy as np
import torch
from torch import nn
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils.flop_counter import FlopCounterMode

from mc_plugins.analysis.slot_meter import metering, slots
from mc_reader.datasets.example import Example

type Answering = Callable[[Sequence[Example]], object]
type Amounts = dict[str, float]
MODEL, REST = "model", "(the rest)"
_SHORTEST_TIMING = 1.0
_QUESTIONS_ALONE = 100
_QUESTIONS_COUNTED = 20


class Cost(TypedDict):
    questions_per_second: float
    median_ms: float
    """For a question that is asked alone."""
    slow_ms: float
    """The 95th percentile of the same."""
    operations: float
    """For a question, in matrix products and convolutions. A multiplication and an addition are two."""
    parameters: int
    frozen: int
    """Values that are not trained, such as word vectors."""


def profile(model: nn.Module, answer: Answering, examples: Sequence[Example], batch_size: int) -> dict[str, Cost]:
    """Each slot's cost, that of the `REST`, and the whole `MODEL`'s. `answer` goes from text to answers."""
    by_length = sorted(examples, key=lambda example: len(example.passage))
    batches = list(batched(by_length, batch_size))
    sizes = _sizes(model)
    model.requires_grad_(False)  # torch's counter of operations expects a gradient of whatever could have one.
    clock = _clock(model)
    answer(batches[-1])  # The first call sets up kernels and memory.
    rounds: list[Amounts] = []
    while sum(each[MODEL] for each in rounds) < _SHORTEST_TIMING:
        rounds.append(_measured(model, clock, answer, batches))
    alone = [_measured(model, clock, answer, [[example]]) for example in spread(by_length, _QUESTIONS_ALONE)]
    counted = spread(by_length, _QUESTIONS_COUNTED)
    with _unfused(), FlopCounterMode(display=False) as counter:
        operations = _measured(model, counter.get_total_flops, answer, [[example] for example in counted])

    def cost(names: list[str]) -> Cost:
        seconds = sum(each[name] for each in rounds for name in names) / len(rounds)
        median, slow = np.percentile([1000 * sum(each[name] for name in names) for each in alone], [50, 95]).tolist()
        return Cost(
            questions_per_second=len(examples) / max(seconds, 1e-9),
            median_ms=median,
            slow_ms=slow,
            operations=sum(operations[name] for name in names) / len(counted),
            parameters=sum(sizes[name][0] for name in names),
            frozen=sum(sizes[name][1] for name in names),
        )

    # Dropout and the like would only lengthen the table.
    shown = [name for name in slots(model) if rounds[0][name] and (operations[name] or any(sizes[name]))]
    rest = [name for name in sizes if name not in shown]
    return {name: cost([name]) for name in shown} | {REST: cost(rest), MODEL: cost(list(sizes))}


def spread(examples: Sequence[Example], count: int) -> list[Example]:
    """The middles of `count` equal parts, or all if there are no more."""
    count = min(count, len(examples))
    return [examples[(2 * part + 1) * len(examples) // (2 * count)] for part in range(count)]


def _measured(
    model: nn.Module, read: Callable[[], float], answer: Answering, batches: Sequence[Sequence[Example]]
) -> Amounts:
    with metering(model, read) as spent:
        began = read()
        for batch in batches:
            answer(batch)
        whole = read() - began
    return dict.fromkeys(slots(model), 0.0) | spent | {REST: whole - sum(spent.values()), MODEL: whole}


def _sizes(model: nn.Module) -> dict[str, tuple[int, int]]:
    """Trained and frozen values. Those that slots share count for the first."""
    sizes, seen = {}, set[int]()
    for name, part in (slots(model) | {REST: model}).items():
        tables = (buffer for buffer in part.buffers() if buffer.dim())  # The others are counters and settings.
        own = [tensor for tensor in (*part.parameters(), *tables) if id(tensor) not in seen]
        seen.update(map(id, own))
        trained = sum(tensor.numel() for tensor in own if tensor.requires_grad)
        sizes[name] = trained, sum(tensor.numel() for tensor in own) - trained
    return sizes


def _clock(model: nn.Module) -> Callable[[], float]:
    """A GPU works on after the call that gave it the work has returned."""
    device = next(model.parameters()).device

    def now() -> float:
        if device.type == "cuda":
            torch.cuda.synchronize(device)
        return time.perf_counter()

    return now


@contextmanager
def _unfused() -> Iterator[None]:
    """torch counts no operations inside its fused kernels for recurrent layers and attention."""
    backends: Any = torch.backends
    before = backends.mkldnn.enabled, backends.cudnn.enabled, backends.mha.get_fastpath_enabled()

    def switch(mkldnn: bool, cudnn: bool, fast_attention: bool) -> None:
        backends.mkldnn.enabled, backends.cudnn.enabled = mkldnn, cudnn
        backends.mha.set_fastpath_enabled(fast_attention)

    switch(False, False, False)
    try:
        with sdpa_kernel(SDPBackend.MATH):
            yield
    finally:
        switch(*before)
