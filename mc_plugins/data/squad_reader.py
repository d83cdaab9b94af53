"""The dataset reader."""

import copy
import random
from collections.abc import Iterator
from functools import cache
from typing import Any, Optional

from allennlp.common.checks import ConfigurationError
from allennlp.data import DatasetReader, Instance, TokenIndexer
from allennlp.data.fields import IndexField, MetadataField

from mc_plugins.data import labelling
from mc_plugins.data.excerpts import excerpt
from mc_plugins.data.indexers import WordIndexer
from mc_plugins.data.negatives import Negatives
from mc_plugins.data.rows import Row
from mc_plugins.data.stored_files import store, stored_path
from mc_plugins.data.tokens_field import TokensField
from mc_plugins.distillation.teacher import Teacher
from mc_reader.datasets.example import Example
from mc_reader.datasets.requests import parse_request
from mc_reader.datasets.splits import read_split
from mc_reader.hub import fetch
from mc_reader.reading.exported import TOKENIZER
from mc_reader.text.tokenizer import Tokenizer
from mc_reader.text.tokens import Tokens
from mc_reader.text.windowed_text import WindowedText
from mc_reader.text.windows import Window, Windowing


@DatasetReader.register("mc_squad")
class SquadReader(DatasetReader):
    """Reads every supported layout. An instance is one question with one window of its passage.

    Its fields are `passage`, `question`, `span_start`, `span_end` (inclusive) and `metadata` (a `Row`).
    `word_pieces` names a hub model or a folder with a `tokenizer.json`; without it, tokens are whole words.
    Five arguments are for training only. `max_windows` bounds the windows for one question.
    `distractor_share` of the questions also get a like paragraph of their article to compete with, and
    `unrelated_share` are asked once more of another article, with "no answer" as the target. With `excerpt_size`,
    a longer window is thinned to the answer's sentence and the likeliest others, which makes an epoch shorter.
    A `teacher` gives the model's `distillation` its lessons.
    """

    def __init__(
        self,
        token_indexers: Optional[dict[str, TokenIndexer]] = None,
        word_pieces: Optional[str] = None,
        window_size: int = 512,
        window_overlap: int = 32,
        lexical_weight: float = 0.0,
        max_windows: Optional[int] = None,
        distractor_share: float = 0.0,
        unrelated_share: float = 0.0,
        excerpt_size: Optional[int] = None,
        max_instances: Optional[int] = None,
        serialization_dir: Optional[str] = None,
        teacher: Optional[Teacher] = None,
    ) -> None:
        super().__init__(max_instances=max_instances, serialization_dir=serialization_dir)
        if max_windows is not None and max_windows < 1:
            raise ConfigurationError(f"max_windows must be at least 1, not {max_windows}")
        self.token_indexers = token_indexers or {"tokens": WordIndexer()}
        self.tokenizer = _tokenizer(word_pieces, serialization_dir)
        self.windowing = Windowing(window_size, window_overlap, lexical_weight)
        self._max_windows = max_windows
        self._teacher = teacher
        self._varies_excerpts = True
        self._excerpt_size = excerpt_size
        self._distractor_share = distractor_share
        self._unrelated_share = unrelated_share

    def full_and_short(self, size: int) -> tuple["SquadReader", "SquadReader"]:
        """Two readers that read, tokenize and teach a file once between them.

        The second has no distractors, and just the excerpts that a teacher of this `size` reads.
        """
        full = copy.copy(self)
        full._labelled = cache(self._labelled)  # type: ignore[method-assign]
        short = copy.copy(full)
        short._excerpt_size, short._varies_excerpts, short._distractor_share = size, False, 0.0
        return full, short

    def _labelled(self, path: str) -> tuple[list[tuple[Example, Tokens, list[labelling.Labelled]]], Negatives]:
        dataset = read_split(path)
        examples = dataset.examples[: self.max_instances]
        passages = self.tokenizer(list(dict.fromkeys(example.passage for example in examples)))
        documents = {passage.text: WindowedText(passage, self.windowing) for passage in passages}
        questions = self.tokenizer.questions([example.question for example in examples])
        labelled = [
            labelling.label(example, documents[example.passage], question, self._max_windows, dataset.version_2)
            for example, question in zip(examples, questions, strict=True)
        ]
        if self._teacher:
            self._teacher.teach(labelled, questions)
        return list(zip(examples, questions, labelled, strict=True)), Negatives(examples, documents)

    def _read(self, file_path: Any) -> Iterator[Instance]:
        labelled, negatives = self._labelled(str(file_path))
        chance = random.Random(0)

        @cache
        def passage_field(window: Window) -> TokensField:
            return TokensField(window.tokens)

        for example, question, rows in labelled:
            if chance.random() < self._distractor_share and (
                window := negatives.related(example, question, len(rows[0][0].window.tokens))
            ):
                rows = labelling.with_distractor(rows, window)
            if chance.random() < self._unrelated_share and (window := negatives.unrelated(example, chance)):
                rows = [*rows, labelling.unanswerable(example, window)]
            if self._excerpt_size:
                noise = chance if self._varies_excerpts else None
                rows = [excerpt(row, question, self._excerpt_size, noise) for row in rows]
            question_field = TokensField(question)
            for row, first, last in rows:
                passage = passage_field(row.window)
                span = {"span_start": IndexField(first, passage), "span_end": IndexField(last, passage)}
                yield Instance({"passage": passage, "question": question_field, **span, "metadata": MetadataField(row)})

    def text_to_instance(self, question: str, passage: str) -> Instance:
        """An unlabelled instance with the whole passage as its one window."""
        request = parse_request({"question": question, "passage": passage})
        example = Example("", request.passage, request.question, article=request.passage)
        (tokens,), (question_tokens,) = self.tokenizer([passage]), self.tokenizer.questions([question])
        row = Row(example, Window.of(tokens, 0, len(tokens), 0, len(tokens)))
        texts = {"passage": tokens, "question": question_tokens}
        fields = {name: TokensField(text, self.token_indexers) for name, text in texts.items()}
        return Instance({**fields, "metadata": MetadataField(row)})

    def apply_token_indexers(self, instance: Instance) -> None:
        instance["passage"].token_indexers = instance["question"].token_indexers = self.token_indexers


def _tokenizer(word_pieces: str | None, serialization_dir: str | None) -> Tokenizer:
    if stored := stored_path(serialization_dir, TOKENIZER):
        return Tokenizer(stored.read_text(encoding="utf-8"))
    if word_pieces is None:
        tokenizer = Tokenizer.for_words()
    else:
        tokenizer = Tokenizer(fetch(word_pieces, TOKENIZER).read_text(encoding="utf-8"))
    store(serialization_dir, TOKENIZER, lambda file: file.write(tokenizer.definition.encode()))
    return tokenizer
