"""The peers for answering: Hugging Face QA models in int8, run as `--model` runs them or in any way that is faster."""

import time
from collections.abc import Sequence
from itertools import product
from pathlib import Path

from mc_reader import Reader
from mc_reader.conversion.transformer_folder import write_folder
from mc_reader.datasets.example import Example
from mc_reader.reading.transformer import TransformerNetwork

DISTILBERT = "distilbert/distilbert-base-cased-distilled-squad"


def at_its_best(name: str, folder: Path, examples: Sequence[Example]) -> Reader:
    """With the graph, the size of batch and the use of threads that answer `examples` soonest."""
    seconds = {}
    for fused in (False, True):
        (folder / str(fused)).mkdir(parents=True)
        write_folder(name, folder / str(fused), fused)
    for fused, batch_tokens, side_by_side in product((False, True), (1, 768), (False, True)):
        network = TransformerNetwork(folder / str(fused))
        network.batch_tokens, network.threads = batch_tokens, network.threads if side_by_side else 1
        reader = Reader(network)
        reader.answer_examples(examples[:4])
        began = time.perf_counter()
        reader.answer_examples(examples)
        seconds[reader] = time.perf_counter() - began
    return min(seconds, key=seconds.__getitem__)
