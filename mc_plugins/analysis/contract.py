"""A test that any part for a slot of `mc_bidaf` should pass. Call `check_contract` from your own tests."""

import io
from collections.abc import Callable, Sequence
from copy import deepcopy
from typing import Any

import torch
from allennlp.common import Params
from allennlp.modules import Seq2SeqEncoder
from torch import Tensor, nn

from mc_plugins.modules.encoded_text import EncodedText
from mc_plugins.modules.passage_filter import PassageFilter
from mc_plugins.modules.question_attention import QuestionAttention
from mc_plugins.modules.span_heads import SpanHead
from mc_reader.conversion.onnx_graphs import trace
from mc_reader.errors import first_line

type Inputs = dict[str, Tensor]
_TOLERANCE = 1e-4


def check_contract(slot: Any, config: dict[str, Any] | str, input_dim: int = 16, onnx: bool = True) -> None:
    """Builds the part as a config would, and raises an `AssertionError` that names the first rule it breaks.

    `slot` is `Seq2SeqEncoder`, `PassageFilter`, `QuestionAttention` or `SpanHead`. With `onnx=False`, a part passes
    that trains and answers in torch but cannot be exported.
    """

    def build() -> Any:
        params = Params({"type": config} if isinstance(config, str) else deepcopy(config))
        return slot.from_params(params, input_dim=input_dim, input_size=input_dim).eval()

    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        part = build()
        inputs = _inputs([11, 6, 1], [3, 5, 1], input_dim)
        _check_shapes(part, inputs)
        _check_gradients(part, inputs)
        _check_masks(part, inputs)
        _check_batch_mates(part, inputs)
        saved = io.BytesIO()
        torch.save(part.state_dict(), saved)
        loaded = build()
        loaded.load_state_dict(torch.load(io.BytesIO(saved.getvalue())))
        _require_same(_run(loaded, inputs), _run(part, inputs), inputs, "save and load: the loaded part differs")
        if onnx:
            _check_onnx(part, inputs, _inputs([4, 17], [7, 2], input_dim))


def _inputs(passage_lengths: Sequence[int], question_lengths: Sequence[int], dim: int) -> Inputs:
    inputs: Inputs = {}
    for name, lengths in (("passage", passage_lengths), ("question", question_lengths)):
        mask = torch.arange(max(lengths)) < torch.tensor(lengths).unsqueeze(1)
        ids = torch.randint(1, 6, mask.shape)
        inputs |= {name: torch.randn(*mask.shape, dim), f"{name}_mask": mask, f"{name}_ids": ids}
    return inputs


def _run(part: nn.Module, inputs: Inputs) -> Tensor:
    """-> (batch, passage_length, width)"""
    passage, question = (
        EncodedText(inputs[f"{name}_ids"], inputs[f"{name}_mask"], inputs[name], inputs[name])
        for name in ("passage", "question")
    )
    calls: dict[type, Callable[[], Tensor]] = {
        Seq2SeqEncoder: lambda: part(passage.states, passage.mask),
        PassageFilter: lambda: part(passage.vectors, question.vectors, question.mask),
        QuestionAttention: lambda: part(passage, question),
        SpanHead: lambda: torch.stack(part(passage.states, passage.mask), dim=-1),
    }
    return next(call for kind, call in calls.items() if isinstance(part, kind))()


def _require(condition: object, message: str) -> None:
    if not condition:
        raise AssertionError(message)


def _require_same(actual: Tensor, expected: Tensor, inputs: Inputs, message: str) -> None:
    real = inputs["passage_mask"]
    _require(torch.allclose(actual[real], expected[real], atol=_TOLERANCE, rtol=_TOLERANCE), message)


def _check_shapes(part: Any, inputs: Inputs) -> None:
    batch, length, dim = inputs["passage"].shape
    width = 2 if isinstance(part, SpanHead) else dim if isinstance(part, PassageFilter) else part.get_output_dim()
    outputs = _run(part, inputs)
    _require(outputs.shape == (batch, length, width), f"shapes: got {(*outputs.shape,)}, not {batch, length, width}")
    _require(outputs.isfinite().all(), "shapes: an output is not finite; padding's must be finite too")


def _check_gradients(part: nn.Module, inputs: Inputs) -> None:
    passage = inputs["passage"].clone().requires_grad_()
    outputs = _run(part.train(), inputs | {"passage": passage})[inputs["passage_mask"]]
    _require(outputs.requires_grad, "gradients: the output does not depend on the input or on any parameter")
    (outputs * torch.randn_like(outputs)).sum().backward()
    part.eval()
    for name, tensor in [("the input", passage), *part.named_parameters()]:
        if tensor.requires_grad:
            _require(tensor.grad is not None, f"gradients: none reaches {name}")
            _require(tensor.grad is None or tensor.grad.isfinite().all(), f"gradients: that of {name} is not finite")


def _check_masks(part: nn.Module, inputs: Inputs) -> None:
    noisy = dict(inputs)
    for name in ("passage", "question"):
        noisy[name] = torch.where(
            inputs[f"{name}_mask"].unsqueeze(-1), inputs[name], 9 * torch.randn_like(inputs[name])
        )
    for mode, training in (("evaluation", False), ("training", True)):
        outputs = []
        for each in (inputs, noisy):
            torch.manual_seed(1)
            outputs.append(_run(part.train(training), each))
        _require_same(outputs[0], outputs[1], inputs, f"masks: in {mode}, the values in the padding change the output")
    part.eval()


def _check_batch_mates(part: nn.Module, inputs: Inputs) -> None:
    together = _run(part, inputs)
    for row in range(len(together)):
        lengths = {name: int(inputs[f"{name}_mask"][row].sum()) for name in ("passage", "question")}
        alone = {key: tensor[row : row + 1, : lengths[key.partition("_")[0]]] for key, tensor in inputs.items()}
        expected = together[row : row + 1, : lengths["passage"]]
        _require_same(_run(part, alone), expected, alone, "padding: a text alone gives another output than in a batch")


def _check_onnx(part: nn.Module, traced_on: Inputs, inputs: Inputs) -> None:
    from mc_reader.onnx_runtime import onnxruntime

    def failure(cause: str) -> str:
        return f"ONNX export: {cause.rstrip('.')}. All else passed; for a part that is only trained, pass onnx=False"

    try:
        graph = trace(part, lambda each: [_run(part, each)], traced_on, ["outputs"])
        session = onnxruntime.InferenceSession(graph)
        quietly = onnxruntime.RunOptions()
        quietly.log_severity_level = 4
        (outputs,) = session.run(None, {node.name: inputs[node.name].numpy() for node in session.get_inputs()}, quietly)
    except Exception as error:  # onnxruntime's errors have no narrower base class.
        raise AssertionError(failure(first_line(error))) from None
    expected = _run(part, inputs)
    _require(outputs.shape == expected.shape, failure("the graph is fixed to the size that it was traced on"))
    _require_same(torch.from_numpy(outputs), expected, inputs, failure("the graph gives another output"))
