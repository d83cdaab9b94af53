"""Texts to `Tokens`, through the `tokenizers` library for whole words and for word pieces alike."""

import json
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise

import numpy as np
import tokenizers

from mc_reader.text import shapes
from mc_reader.text.questions import standard_form
from mc_reader.text.tokens import Tokens

_IDEOGRAPH = r"\p{Han}\p{Hiragana}\p{Katakana}"
_LETTER = rf"[\p{{L}}\p{{M}}\p{{N}}&&[^{_IDEOGRAPH}]]"
_WORD = rf"['\x{{2019}}]s(?!{_LETTER})|(?:{_LETTER}|(?<=\d)(?:\.(?=\d)|,(?=\d\d\d)))+|[^\s\p{{Cc}}\p{{Cf}}]\p{{M}}*"

# The library takes some 300 bytes for each token that it holds, so it gets a little text at a time.
_BLOCK_CHARACTERS = 20_000
_CHARACTERS_AT_ONCE = 200_000


class Tokenizer:
    def __init__(self, definition: str) -> None:
        """`definition` is the text of a `tokenizer.json`."""
        # Text that spells a special token, such as "[PAD]", stays text.
        plain: dict[str, object] = {"added_tokens": [], "post_processor": None, "truncation": None, "padding": None}
        settings = json.loads(definition) | plain
        self.definition = json.dumps(settings, separators=(",", ":"))
        self._tokens_hold_spaces = any(
            kind in str(settings.get("pre_tokenizer")) for kind in ("ByteLevel", "Metaspace")
        )
        self._backend = tokenizers.Tokenizer.from_str(self.definition)

    @classmethod
    def for_words(cls) -> "Tokenizer":
        """Words, numbers, `'s` and single other characters. All have the id 1: indexers look them up by text."""
        backend = tokenizers.Tokenizer(tokenizers.models.WordLevel({"": 0, "?": 1}, unk_token="?"))
        backend.pre_tokenizer = tokenizers.pre_tokenizers.Split(tokenizers.Regex(_WORD), "removed", invert=True)
        return cls(backend.to_str())

    def __call__(self, texts: Sequence[str]) -> list[Tokens]:
        """A text with nothing in it gets one empty token, so that no sequence is all padding."""
        parts: list[list[tuple]] = [[] for _ in texts]
        for group in _groups_of_blocks(texts):
            for (owner, _, _), columns in zip(group, self._columns(group), strict=True):
                parts[owner].append(columns)
        return [_join(text, part) for text, part in zip(texts, parts, strict=True)]

    def questions(self, texts: Sequence[str]) -> list[Tokens]:
        return self.with_questions((), texts)[1]

    def with_questions(self, texts: Sequence[str], questions: Sequence[str]) -> tuple[list[Tokens], list[Tokens]]:
        """In one go, as a call costs as much as a paragraph."""
        tokens = self([*texts, *map(standard_form, questions)])
        return tokens[: len(texts)], tokens[len(texts) :]

    def _columns(self, blocks: list[tuple[int, int, str]]) -> Iterator[tuple]:
        texts = [text for _, _, text in blocks]
        encodings = self._backend.encode_batch(texts, add_special_tokens=False)
        counts = np.array([len(encoding) for encoding in encodings])
        bounds = np.append(0, counts.cumsum())
        if not bounds[-1]:
            return iter([()] * len(blocks))
        ids = np.fromiter(chain.from_iterable(encoding.ids for encoding in encodings), np.int32)
        pairs = chain.from_iterable(encoding.offsets for encoding in encodings)
        offsets = np.fromiter(chain.from_iterable(pairs), np.int32).reshape(-1, 2)
        in_joined = np.cumsum([0] + [len(text) + 1 for text in texts[:-1]]).repeat(counts)
        in_text = np.array([offset for _, offset, _ in blocks]).repeat(counts)
        starts, ends = offsets.T + in_joined
        joined = " ".join(texts)
        if self._tokens_hold_spaces:
            starts = np.minimum(shapes.past_spaces(joined, starts), ends)
        ends, bits = shapes.describe(joined, starts, ends, bounds[:-1][counts > 0])
        starts, ends = (np.array([starts, ends]) + (in_text - in_joined)).astype(np.int32)
        return ((starts[a:b], ends[a:b], ids[a:b], bits[a:b]) if a < b else () for a, b in pairwise(bounds.tolist()))


def _groups_of_blocks(texts: Sequence[str]) -> Iterator[list[tuple[int, int, str]]]:
    """Lists of (index of the text, offset in it, block)."""
    group: list[tuple[int, int, str]] = []
    size = 0
    for owner, text in enumerate(texts):
        start = 0
        while start < len(text):
            end = _block_end(text, start)
            group.append((owner, start, text[start:end]))
            size, start = size + end - start, end
            if size >= _CHARACTERS_AT_ONCE:
                yield group
                group, size = [], 0
    if group:
        yield group


def _block_end(text: str, start: int) -> int:
    limit = start + _BLOCK_CHARACTERS
    if limit >= len(text):
        return len(text)
    cuts = (text.rfind(gap, start + _BLOCK_CHARACTERS // 2, limit) for gap in (". ", "\n", " ", ","))
    return next((cut + 1 for cut in cuts if cut > 0), limit)


def _join(text: str, parts: list[tuple]) -> Tokens:
    parts = [part for part in parts if part]
    if not parts:
        nowhere = np.zeros(1, np.int32)
        return Tokens(text, nowhere, nowhere, nowhere + 1, np.full(1, shapes.TOKEN, np.uint8))
    return Tokens(text, *(parts[0] if len(parts) == 1 else map(np.concatenate, zip(*parts, strict=True))))
