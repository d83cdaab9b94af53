"""A function of tensors to an ONNX graph, and a graph to int8."""

import io
import logging
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import torch
from torch import Tensor, nn

from mc_reader.errors import first_line


class _Traced(nn.Module):
    def __init__(self, owner: nn.Module, function: Callable[..., Sequence[Tensor]], names: Sequence[str]) -> None:
        super().__init__()
        self.owner, self.function, self.names = owner, function, names

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        # The exporter has just turned its log on, and on a failure would print the whole graph.
        torch._C._jit_set_onnx_log_enabled(False)
        return tuple(self.function(dict(zip(self.names, inputs, strict=True))))


def trace(
    owner: nn.Module,
    function: Callable[[dict[str, Tensor]], Sequence[Tensor]],
    inputs: Mapping[str, Tensor],
    outputs: Sequence[str],
) -> bytes:
    """`function` may use the weights of `owner`. The first two axes of every input and output stay variable.

    This is torch's tracing exporter: the newer one cannot keep a recurrent layer's length variable.
    What it cannot export gives a `RuntimeError` of one line.
    """
    graph = io.BytesIO()
    with _failing_in_one_line(), warnings.catch_warnings(action="ignore"), torch.no_grad():
        torch.onnx.export(
            _Traced(owner, function, list(inputs)).eval(),
            tuple(inputs.values()),
            graph,  # type: ignore[arg-type]
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_axes={name: {0: f"{name}_rows", 1: f"{name}_length"} for name in (*inputs, *outputs)},
            opset_version=18,
            dynamo=False,
        )
    return graph.getvalue()


@contextmanager
def _failing_in_one_line() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        raise RuntimeError(first_line(error).partition(" Please feel free")[0]) from error


def quantize(source: Path, target: Path, operators: Sequence[str] = ("MatMul",)) -> None:
    import mc_reader.onnx_runtime  # noqa: F401, I001
    from onnxruntime.quantization import quantize_dynamic

    logging.disable(logging.WARNING)  # It advises a step that needs fixed shapes.
    try:
        # Seven bits, as eight can overflow on a CPU without VNNI. Fused operators' outputs have no type of their own.
        options = {"DefaultTensorType": 1}
        quantize_dynamic(source, target, list(operators), per_channel=True, reduce_range=True, extra_options=options)
    finally:
        logging.disable(logging.NOTSET)
