"""Each hand-written kernel against torch's own, on a CPU, at the sizes of the configs' batches."""

import argparse
import time
from collections.abc import Callable, Iterator, Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import batch_norm, conv1d, dropout, pad

from benchmarks.processes import print_header, print_row
from mc_plugins.modules.convolution import convolve, convolve_wide
from mc_plugins.modules.dropout import Dropout
from mc_plugins.modules.encoders.gru_steps import gru_states
from mc_plugins.modules.encoders.masked_batch_norm import MaskedBatchNormTanh
from mc_plugins.training.allocator import keep_freed_memory
from mc_plugins.training.optimizers import Muon
from mc_plugins.training.precision import trains_in_bf16

type Work = Callable[[], object]
_ROWS, _LENGTH = 64, 128


def both_ways(forward: Callable[[], Tensor], inputs: Sequence[Tensor]) -> Work:
    gradient = torch.randn_like(forward())
    return lambda: torch.autograd.grad(forward(), inputs, gradient)


def gru() -> tuple[Work, Work]:
    cell, inputs = nn.GRU(200, 200), torch.randn(_LENGTH, 32, 200, requires_grad=True)
    leaves = [inputs, *cell.parameters()]
    return both_ways(lambda: gru_states(cell, inputs), leaves), both_ways(lambda: cell(inputs)[0], leaves)


def masked_batch_norm() -> tuple[Work, Work]:
    """torch's has no mask, so it is given the real tokens alone."""
    norm, inputs = MaskedBatchNormTanh(25), torch.randn(_ROWS, _LENGTH, 25, requires_grad=True)
    mask = torch.arange(_LENGTH) < torch.randint(_LENGTH - 7, _LENGTH + 1, (_ROWS, 1))
    keep, real = mask.unsqueeze(-1).float().repeat(1, 1, 25), mask.flatten().nonzero()[:, 0]

    def theirs() -> Tensor:
        flat = inputs.flatten(0, 1)
        normed = batch_norm(flat.index_select(0, real), norm.running_mean, norm.running_var, *norm.parameters(), True)
        return torch.zeros_like(flat).index_copy_(0, real, normed.tanh())

    leaves = [inputs, *norm.parameters()]
    return both_ways(lambda: norm(inputs, keep), leaves), both_ways(theirs, leaves)


def cheap_dropout() -> tuple[Work, Work]:
    layer, inputs = Dropout(0.1), torch.randn(_ROWS, _LENGTH, 200, requires_grad=True)
    return both_ways(lambda: layer(inputs), [inputs]), both_ways(lambda: dropout(inputs, 0.1), [inputs])


def convolution(width: int, filters: int, size: int, groups: int = 1) -> tuple[Work, Work]:
    inputs = torch.randn(_ROWS, _LENGTH, width, requires_grad=True)
    weight, keep = torch.randn(filters, width // groups, size, requires_grad=True), torch.ones(_ROWS, _LENGTH, 1)
    before, wide = (size - 1) // 2, width > filters

    def ours() -> Tensor:
        return convolve_wide(inputs, keep, weight, before) if wide else convolve(inputs, weight, None, before, groups)

    def theirs() -> Tensor:
        if wide:  # Its window is even, and its input not yet masked.
            return conv1d(pad(inputs * keep, (0, 0, before, size - 1 - before)).mT, weight).mT.contiguous()
        return conv1d(inputs.mT, weight, padding=before, groups=groups).mT.contiguous()

    return both_ways(ours, [inputs, weight]), both_ways(theirs, [inputs, weight])


def muon(precision: str) -> tuple[Work, Work]:
    """The square matrices of a small reader. torch's Muon always works in bf16, and ours in the trainer's precision."""
    matrices = [nn.Parameter(torch.randn(96, 96)) for _ in range(23)]
    for matrix in matrices:
        matrix.grad = torch.randn_like(matrix)
    ours = Muon([("bias", nn.Parameter(torch.zeros(1))), *((str(n), each) for n, each in enumerate(matrices))])
    return torch.autocast("cpu", torch.bfloat16, precision == "bf16")(ours.step), torch.optim.Muon(matrices).step


def pairs() -> Iterator[tuple[str, tuple[Work, Work]]]:
    yield "GRU", gru()
    yield "Masked batch norm and tanh", masked_batch_norm()
    yield "Dropout", cheap_dropout()
    yield "Convolution, 25 filters", convolution(25, 25, 7)
    yield "Convolution, 800 inputs", convolution(800, 25, 2)
    yield "Convolution, depthwise", convolution(96, 96, 7, groups=96)
    yield "Muon", muon("bf16" if trains_in_bf16("auto", torch.device("cpu"), nn.Identity()) else "fp32")


def main(repeats: int, clock: Callable[[], float]) -> None:
    keep_freed_memory()
    torch.manual_seed(0)
    print_header("Kernel, with its backward pass", "Ours, ms", "torch's", "Ratio")
    for name, works in pairs():
        seconds: tuple[list[float], list[float]] = [], []
        for _ in range(repeats):
            for work, found in zip(works, seconds, strict=True):
                began = clock()
                work()
                found.append(clock() - began)
        ours, theirs = map(min, seconds)
        print_row(name, f"{1000 * ours:.1f}", f"{1000 * theirs:.1f}", f"{theirs / ours:.1f}x")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=15, help="the fastest counts")
    parser.add_argument("--cpu-time", action="store_true", help="for a busy machine, with OMP_NUM_THREADS=1")
    arguments = parser.parse_args()
    main(arguments.repeats, time.process_time if arguments.cpu_time else time.perf_counter)
