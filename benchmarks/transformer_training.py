"""The peer for training speed: fine-tunes a Hugging Face encoder as a span extractor, for a set time."""

import argparse
import random
import time
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForQuestionAnswering, AutoTokenizer, DistilBertConfig, PreTrainedTokenizerFast

from benchmarks.steps import questions_per_second
from mc_plugins.compat.device import default_device
from mc_plugins.data.squad_reader import SquadReader
from mc_plugins.training.allocator import keep_freed_memory
from mc_plugins.training.precision import trains_in_bf16
from mc_reader.datasets.example import Example, Span
from mc_reader.locations import SHIPPED_READER

_DEVICE = "cpu" if default_device() < 0 else "cuda"
type Batch = dict[str, torch.Tensor]


def distilbert_rate(examples: Sequence[Example], steps: int, batch_size: int) -> float:
    """Questions a second in fine-tuning, without tokenizing. Random weights take as long, so nothing is downloaded.

    The shipped reader has the word pieces of the uncased DistilBERT. Its three special tokens are left out.
    """
    tokenizer = PreTrainedTokenizerFast(
        tokenizer_file=str(SHIPPED_READER / "tokenizer.json"),
        pad_token="[PAD]",
        model_input_names=["input_ids", "attention_mask"],
    )
    batches = list(islice(_batches(tokenizer, examples, batch_size), steps))
    step = _stepper(AutoModelForQuestionAnswering.from_config(DistilBertConfig()))
    return questions_per_second(lambda batch: step(batch, 5e-5), [(each, len(each["input_ids"])) for each in batches])


def fine_tune(args: argparse.Namespace) -> None:
    """The minutes are for training alone. The rate rises over a twentieth of them, and then falls to zero."""
    keep_freed_memory()
    torch.manual_seed(0)
    tokenizer, model = (kind.from_pretrained(args.model) for kind in (AutoTokenizer, AutoModelForQuestionAnswering))
    examples = list(_excerpts(args.train, args.model, args.excerpt_size))
    step, began, questions = _stepper(model), time.perf_counter(), 0
    for batch in _batches(tokenizer, examples, args.batch_size):
        if (done := (time.perf_counter() - began) / (60 * args.minutes)) >= 1:
            break
        step(batch, args.lr * min(20 * done, (1 - done) / 0.95))
        questions += len(batch["input_ids"])
    model.save_pretrained(args.output)
    tokenizer.save_pretrained(args.output)
    print(f"{questions:,} questions in {time.perf_counter() - began:.0f} s; the model is {args.output}")


def _excerpts(path: str, name: str, size: int) -> Iterator[Example]:
    """The peer gets the excerpts that make our own training fast."""
    for instance in SquadReader(word_pieces=name, max_windows=1, excerpt_size=size).read(path):
        row = instance["metadata"].metadata
        first, last = instance["span_start"].sequence_index, instance["span_end"].sequence_index
        tokens = row.window.tokens
        spaced = [False, *(tokens.starts[1:] > tokens.ends[:-1])]
        words = [" " * bool(space) + word for space, word in zip(spaced, tokens.words(), strict=True)]
        if first >= 0:
            answer = Span("".join(words[first : last + 1]).lstrip(), len("".join(words[:first])) + bool(spaced[first]))
            yield Example(row.example.id, "".join(words), row.example.question, (answer,))


def _batches(tokenizer: Any, examples: Sequence[Example], batch_size: int) -> Iterator[Batch]:
    """Each of one length, in random order."""
    ordered = sorted((example for example in examples if example.answers), key=lambda example: len(example.passage))
    starts = range(0, len(ordered), batch_size)
    for start in random.Random(0).sample(starts, len(starts)):
        part = ordered[start : start + batch_size]
        texts = [example.question for example in part], [example.passage for example in part]
        batch = tokenizer(*texts, truncation="only_second", max_length=384, padding=True, return_tensors="pt")
        for side, place in (("start", lambda span: span.start), ("end", lambda span: span.end - 1)):
            tokens = [batch.char_to_token(row, place(example.answers[0]), 1) or 0 for row, example in enumerate(part)]
            batch[f"{side}_positions"] = torch.tensor(tokens)
        yield {key: tensor.to(_DEVICE) for key, tensor in batch.items()}


def _stepper(model: Any) -> Callable[[Batch, float], None]:
    """Fused AdamW, and the attention kernels and the precision that our own training gets."""
    torch.backends.cuda.enable_cudnn_sdp(False)
    bf16 = trains_in_bf16("auto", torch.device(_DEVICE), model)
    optimizer = torch.optim.AdamW(model.to(_DEVICE).train().parameters(), fused=True)

    def step(batch: Batch, lr: float) -> None:
        optimizer.param_groups[0]["lr"] = lr
        with torch.autocast(_DEVICE, torch.bfloat16, enabled=bf16):
            loss = model(**batch).loss
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()

    return step


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--train", required=True, help="SQuAD's training file")
    parser.add_argument("--output", type=Path, required=True, help="a folder, for `benchmarks.answering --peer`")
    parser.add_argument("--model", default="sentence-transformers/all-MiniLM-L6-v2")
    parser.add_argument("--minutes", type=float, default=5)
    parser.add_argument("--lr", type=float, default=2e-4)
    parser.add_argument("--batch-size", type=int, default=16)
    parser.add_argument("--excerpt-size", type=int, default=72)
    fine_tune(parser.parse_args())
