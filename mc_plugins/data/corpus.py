"""The questions of a data path, tokenized and labelled once, for every pass to draw from."""

import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import groupby
from typing import Any, NamedTuple

from allennlp.common.util import lazy_groups_of

from mc_plugins.data import labelling
from mc_plugins.data.negatives import Negatives
from mc_plugins.data.rows import Row
from mc_plugins.data.sources import Source, read_sources
from mc_reader.datasets.dataset import Dataset
from mc_reader.datasets.example import Example
from mc_reader.datasets.joined import as_blocks
from mc_reader.text.tokenizer import Tokenizer
from mc_reader.text.tokens import Tokens
from mc_reader.text.windowed_text import WindowedText
from mc_reader.text.windows import Windowing

_KEPT_TOGETHER = 6


class Question(NamedTuple):
    """A question's tokens, and the rows that share its softmax."""

    tokens: Tokens
    rows: list[labelling.Labelled]

    def changed(self, **changes: Any) -> "Question":
        """With these changes to each `Row`."""
        return Question(self.tokens, [(replace(row, **changes), first, last) for row, first, last in self.rows])


@dataclass(frozen=True)
class File:
    source: Source
    questions: list[Question]

    @property
    def in_a_pass(self) -> int:
        """Its weight's worth of questions."""
        return max(round(self.source.weight * len(self.questions)), 1) if self.questions else 0

    def of_part(self, part: int, parts: int) -> Iterator[Question]:
        """A pass has so many `parts`. Each goes on where the last one ended, so all questions come equally often."""
        if self.source.weight == parts == 1:
            yield from self.questions
            return
        size = len(self.questions)
        begin, stop = (each * self.in_a_pass // parts for each in (part, part + 1))
        for index in range(stop - begin):
            question = self._shuffled[(begin + index) % size]
            if copy := index // size:  # Rows with one id are taken for one question.
                example = question.rows[0][0].example
                question = question.changed(example=replace(example, id=f"{example.id} (copy {copy})"))
            yield question

    @cached_property
    def _shuffled(self) -> list[Question]:
        """Several of a passage's questions stay together, as work on it is shared."""
        by_passage = groupby(self.questions, lambda each: each.rows[0][0].example.passage)
        groups = [group for _, questions in by_passage for group in lazy_groups_of(questions, _KEPT_TOGETHER)]
        random.Random(0).shuffle(groups)
        return [question for group in groups for question in group]


class Corpus:
    """`max_windows` bounds the rows of a question, and `max_questions` the questions of a file."""

    def __init__(
        self,
        data_path: Any,
        tokenizer: Tokenizer,
        windowing: Windowing,
        max_windows: int | None,
        max_questions: int | None,
        blocks: bool = False,
    ) -> None:
        self._blocks = blocks
        self.tokenizer, self._windowing, self._max_windows = tokenizer, windowing, max_windows
        self._texts: dict[str, WindowedText] = {}
        self.files = [
            self._file(source, replace(dataset, examples=dataset.examples[:max_questions]), isinstance(data_path, list))
            for source, dataset in read_sources(data_path)
        ]

    @cached_property
    def negatives(self) -> Negatives:
        return Negatives(self._examples(), self._texts)

    @cached_property
    def titles(self) -> dict[str, str]:
        """Of the passages whose articles have one."""
        return {each.passage: each.article for each in self._examples() if each.article != each.passage}

    def _examples(self) -> list[Example]:
        return [question.rows[0][0].example for file in self.files for question in file.questions]

    def _file(self, source: Source, dataset: Dataset, among_several: bool) -> File:
        examples = as_blocks(dataset.examples) if self._blocks else dataset.examples
        if among_several:
            examples = [replace(example, id=f"{source.name}: {example.id}") for example in examples]
        new = {example.passage: example.passages for example in examples if example.passage not in self._texts}
        for tokens, passages in zip(self.tokenizer(list(new)), new.values(), strict=True):
            windowed = partial(WindowedText.of_joined, passages=passages) if passages else WindowedText
            self._texts[tokens.text] = windowed(tokens, self._windowing)
        blank = partial(Row, version_2=dataset.version_2, file=source.name * among_several, labelled=source.labelled)
        asked = zip(examples, self.tokenizer.questions([example.question for example in examples]), strict=True)
        questions = [
            Question(tokens, labelling.label(each, self._texts[each.passage], tokens, self._max_windows, blank))
            for each, tokens in asked
        ]
        return File(source, questions)
