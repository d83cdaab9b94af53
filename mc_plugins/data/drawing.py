"""What a pass over the training data makes of each question. Every pass draws anew."""

import random
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields, replace
from functools import cache, partial
from typing import Any

from allennlp.common.checks import ConfigurationError

from mc_plugins.data import labelling, variants
from mc_plugins.data.corpus import Corpus, File, Question
from mc_plugins.data.excerpts import excerpt, without_answer


@dataclass(frozen=True, kw_only=True)
class Drawing:
    """The dataset reader's arguments of these names, which its docstring explains."""

    excerpt_size: int | None = None
    excerpt_noise: float = 2.0
    distractor_share: float = 0.0
    unrelated_share: float = 0.0
    retrieved_share: float = 0.0
    withheld_share: float = 0.0
    variant_share: float = 0.0
    heading_share: float = 0.0

    def __post_init__(self) -> None:
        if not all(0 <= share <= 1 for share in self._shares()):
            raise ConfigurationError(f"a share must be from 0 to 1: {self}")
        if self.excerpt_size is not None and self.excerpt_size < 1:
            raise ConfigurationError(f"the size of an excerpt must be at least 1, not {self.excerpt_size}")

    def changed(self, settings: Mapping[str, Any], by: str) -> "Drawing":
        known = [field.name for field in fields(self)]
        if unknown := [name for name in settings if name not in known]:
            raise ConfigurationError(f"{by} cannot set {unknown[0]}. It can set: {', '.join(known)}")
        return replace(self, **settings)

    def varies(self, corpus: Corpus) -> bool:
        """Whether one pass differs from the next."""
        return any(
            file.source.weight != 1 or any(own._shares()) or (own.excerpt_size and own.excerpt_noise)
            for file, own in self._by_file(corpus)
        )

    def draw(self, corpus: Corpus, part: int, parts: int = 1) -> Iterator[Question]:
        """`part` counts on from one pass into the next, and a pass has so many `parts`."""
        chance = random.Random(part)
        for file, own in self._by_file(corpus):
            yield from own._draw(file.of_part(part, parts), corpus, chance)

    def _by_file(self, corpus: Corpus) -> list[tuple[File, "Drawing"]]:
        return [(file, self.changed(file.source.settings or {}, f"{file.source.path}:")) for file in corpus.files]

    def _draw(self, questions: Iterator[Question], corpus: Corpus, chance: random.Random) -> Iterator[Question]:
        heading = cache(partial(variants.heading, corpus.tokenizer))
        for question in questions:
            if chance.random() < self.variant_share:
                question = variants.reworded(question, corpus.tokenizer, chance)
            for tokens, rows in self._with_negatives(question, corpus, chance):
                if self.excerpt_size:
                    rows = [excerpt(row, tokens, self.excerpt_size, self.excerpt_noise, chance) for row in rows]
                if chance.random() < self.heading_share:
                    titles = [corpus.titles.get(row.window.tokens.text) for row, _, _ in rows]
                    rows = [
                        variants.headed(row, heading(title)) if title else row
                        for row, title in zip(rows, titles, strict=True)
                    ]
                yield Question(tokens, rows)

    def _with_negatives(self, question: Question, corpus: Corpus, chance: random.Random) -> Iterator[Question]:
        """Only a gold answer tells which passages do not answer a question."""
        tokens, rows = question
        example, length = rows[0][0].example, len(rows[0][0].window.tokens)
        if not example.answers:
            yield question
            return
        if chance.random() < self.distractor_share and (window := corpus.negatives.related(example, tokens, length)):
            rows = labelling.with_distractor(rows, window)
        yield Question(tokens, rows)
        if chance.random() < self.unrelated_share and (window := corpus.negatives.unrelated(example, chance)):
            yield Question(tokens, [labelling.unanswerable(example, window, "an unrelated")])
        if chance.random() < self.retrieved_share and (window := corpus.negatives.retrieved(example, tokens, chance)):
            yield Question(tokens, [labelling.unanswerable(example, window, "a retrieved")])
        if chance.random() < self.withheld_share and (window := without_answer(rows)):
            yield Question(tokens, [labelling.unanswerable(example, window, "a shortened")])

    def _shares(self) -> list[float]:
        return [getattr(self, field.name) for field in fields(self) if field.name.endswith("_share")]
