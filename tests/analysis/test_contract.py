import pytest
import torch
from allennlp.modules import Seq2SeqEncoder

from mc_plugins.analysis.contract import check_contract
from mc_plugins.modules.encoder import Encoder
from mc_plugins.modules.passage_filter import PassageFilter
from mc_plugins.modules.question_attention import QuestionAttention
from mc_plugins.modules.span_heads import SpanHead

ENCODERS = [
    "pipelined_cnn",
    {"type": "pipelined_cnn", "norm": "layer", "window": "forward", "dropout": 0.2},
    {"type": "bigru", "hidden_size": 5, "num_layers": 2},
    {"type": "bilstm", "hidden_size": 5},
    "gate",
    "gated_self_attention",
    {"type": "gated_self_attention", "similarity": "additive", "chunk_size": 4},
    "gated_convolutions",
    "near_self_attention",
    {"type": "chain", "encoders": [{"type": "projection", "output_dim": 7}, "gate"]},
]
HEADS = [
    "pointwise",
    {"type": "pointwise", "hidden_dim": 4},
    "answer_pointer",
    {"type": "encoded_end", "end_layer": "gate"},
]


@pytest.mark.parametrize(
    ("slot", "config"),
    [
        *((Seq2SeqEncoder, config) for config in ENCODERS),
        (PassageFilter, "relevancy"),
        *((QuestionAttention, name) for name in ("bidaf", "dot_product", "matching")),
        (QuestionAttention, {"type": "matching", "by_sentence": True, "question_layer": "near_self_attention"}),
        (QuestionAttention, {"type": "repeated", "attention": "matching", "between": "gate", "rounds": 3}),
        *((SpanHead, config) for config in HEADS),
    ],
)
def test_our_parts_keep_the_contract(slot, config):
    check_contract(slot, config)


@Seq2SeqEncoder.register("faulty")
class Faulty(Encoder):
    def __init__(self, input_dim: int, fault: str):
        super().__init__(input_dim, input_dim + (fault == "shapes"))
        self.fault = fault
        self.weight = torch.nn.Parameter(torch.ones(1))
        self.unsaved = torch.rand(1)

    def forward(self, inputs, mask):
        return {
            "shapes": lambda: inputs * self.weight,
            "gradients": lambda: inputs * 2,
            "masks": lambda: inputs * self.weight + inputs.mean(1, keepdim=True),
            "padding": lambda: inputs * self.weight / inputs.shape[1],
            "save and load": lambda: inputs * self.weight * self.unsaved,
            "ONNX export": lambda: torch.stack([inputs[row] * self.weight for row in range(len(inputs))]),
        }[self.fault]()


@pytest.mark.parametrize("fault", ["shapes", "gradients", "masks", "padding", "save and load", "ONNX export"])
def test_each_broken_rule_is_named(fault):
    with pytest.raises(AssertionError, match=f"^{fault}:"):
        check_contract(Seq2SeqEncoder, {"type": "faulty", "fault": fault})
