"""The peer for training speed: fine-tuning a Hugging Face encoder as a span extractor."""

import random
from collections.abc import Sequence

import torch
from transformers import AutoModelForQuestionAnswering, AutoTokenizer

from benchmarks.steps import questions_per_second
from mc_plugins.formats.example import Example


def fine_tuning_rate(name: str, examples: Sequence[Example], steps: int, batch_size: int) -> float:
    """Sorted batches, fused AdamW, fused attention and, on a GPU, bf16. Tokenizing is not counted."""
    device = "cuda" if torch.cuda.is_available() else "cpu"
    tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModelForQuestionAnswering.from_pretrained(name)
    optimizer = torch.optim.AdamW(model.to(device).train().parameters(), 5e-5, fused=True)
    ordered = sorted((example for example in examples if example.answers), key=lambda example: len(example.passage))
    starts = range(0, len(ordered), batch_size)
    batches = []
    for start in random.Random(0).sample(starts, min(steps, len(starts))):
        part = ordered[start : start + batch_size]
        texts = [example.question for example in part], [example.passage for example in part]
        coded = tokenizer(*texts, truncation="only_second", max_length=384, padding=True, return_tensors="pt")
        batch = {key: coded[key] for key in ("input_ids", "attention_mask")}
        for side, place in (("start", lambda span: span.start), ("end", lambda span: span.end - 1)):
            tokens = [coded.char_to_token(row, place(example.answers[0]), 1) or 0 for row, example in enumerate(part)]
            batch[f"{side}_positions"] = torch.tensor(tokens)
        batches.append(({key: tensor.to(device) for key, tensor in batch.items()}, len(part)))

    def step(batch: dict[str, torch.Tensor]) -> None:
        with torch.autocast(device, torch.bfloat16, enabled=device == "cuda"):
            loss = model(**batch).loss
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()

    return questions_per_second(step, batches)
