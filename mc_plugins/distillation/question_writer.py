"""A small text-to-text model that learns to write questions."""

import random
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
import torch
from allennlp.common.tqdm import Tqdm
from allennlp.common.util import lazy_groups_of

from mc_reader.conversion.pretrained import load_pretrained
from mc_reader.text.features import padded

_PROMPT_TOKENS, _QUESTION_TOKENS = 128, 28
_LEARNING_RATE = 1e-3
_SAMPLING = {"do_sample": True, "top_k": 20, "temperature": 0.75}
_IGNORED = -100


class QuestionWriter:
    """`source` is a folder or a name on the hub."""

    def __init__(self, source: str, device: torch.device, bf16: bool) -> None:
        from transformers import AutoModelForSeq2SeqLM

        tokenizer, self._model = load_pretrained(source, AutoModelForSeq2SeqLM, "text-to-text")
        self._tokenizer = tokenizer.backend_tokenizer
        self._tokenizer.no_padding()
        self._model.to(device)
        self._device, self._bf16 = device, bf16
        self._learning_batch, self._writing_batch = (16, 128) if device.type == "cpu" else (256, 4096)

    def learn(self, pairs: Sequence[tuple[str, str]], count: int, chance: random.Random) -> None:
        """From `count` of the prompts and their questions, which repeat if there are fewer."""
        batches = list(lazy_groups_of(islice(_shuffled_forever(pairs, chance), count), self._learning_batch))
        optimizer = torch.optim.AdamW(self._model.parameters(), _LEARNING_RATE, fused=True)
        schedule = torch.optim.lr_scheduler.LambdaLR(
            optimizer, lambda step: min(20 * (step + 1) / len(batches), 1 - step / len(batches))
        )
        self._model.train()
        for batch in Tqdm.tqdm(batches, desc="Learning to ask", unit="batch", leave=False):
            prompts, questions = zip(*batch, strict=True)
            labels = self._coded(questions, _QUESTION_TOKENS)
            with torch.autocast(self._device.type, torch.bfloat16, self._bf16):
                wanted = labels["input_ids"].masked_fill(~labels["attention_mask"], _IGNORED)
                loss = self._model(**self._coded(prompts, _PROMPT_TOKENS), labels=wanted).loss
            optimizer.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(self._model.parameters(), 1.0)
            optimizer.step()
            schedule.step()

    @torch.inference_mode()
    def write(self, prompts: Sequence[str]) -> list[str]:
        """A question for each, or "" where the model did not come to an end. It learns nothing after this."""
        model = self._model.eval().to(torch.bfloat16 if self._bf16 else torch.float32)
        order, questions = sorted(range(len(prompts)), key=lambda index: len(prompts[index])), [""] * len(prompts)
        batches = list(lazy_groups_of(order, self._writing_batch))
        for batch in Tqdm.tqdm(batches, desc="Writing questions", unit="batch", leave=False):
            inputs = self._coded([prompts[index] for index in batch], _PROMPT_TOKENS)
            ids = model.generate(**inputs, **_SAMPLING, max_new_tokens=_QUESTION_TOKENS)
            ended = (ids[:, 1:] == model.config.eos_token_id).any(1).tolist()
            for index, text, whole in zip(batch, self._tokenizer.decode_batch(ids.tolist()), ended, strict=True):
                questions[index] = " ".join(text.split()) * whole
        return questions

    def _coded(self, texts: Sequence[str], most_tokens: int) -> dict[str, torch.Tensor]:
        self._tokenizer.enable_truncation(most_tokens)
        rows = [np.array(each.ids) for each in self._tokenizer.encode_batch_fast(list(texts))]
        ids = torch.from_numpy(padded(rows))
        mask = torch.arange(ids.shape[1]) < torch.tensor(list(map(len, rows))).unsqueeze(1)
        return {"input_ids": ids.to(self._device), "attention_mask": mask.to(self._device)}


def _shuffled_forever(pairs: Sequence[tuple[str, str]], chance: random.Random) -> Iterator[tuple[str, str]]:
    while True:
        yield from chance.sample(pairs, len(pairs))
