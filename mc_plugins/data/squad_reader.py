"""The dataset reader."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain
from typing import Any, Optional

from allennlp.common.checks import ConfigurationError
from allennlp.data import DatasetReader, Instance, TokenIndexer
from allennlp.data.fields import IndexField, MetadataField
from overrides import overrides

from mc_plugins.data.corpus import Corpus, Question
from mc_plugins.data.drawing import Drawing
from mc_plugins.data.indexers import WordIndexer
from mc_plugins.data.rows import Row
from mc_plugins.data.stored_files import store, stored_path
from mc_plugins.data.tokens_field import TokensField
from mc_plugins.distillation.teacher import Teacher
from mc_reader.datasets.example import Example
from mc_reader.datasets.requests import parse_request
from mc_reader.hub import fetch
from mc_reader.reading.exported import TOKENIZER
from mc_reader.text.tokenizer import Tokenizer
from mc_reader.text.windows import Window, Windowing


@DatasetReader.register("mc_squad")
class SquadReader(DatasetReader):
    """Reads every supported layout. An instance is one question with one window of its passage.

    Its fields are `passage`, `question`, `span_start`, `span_end` (inclusive) and `metadata` (a `Row`).
    `word_pieces` names a hub model or a folder with a `tokenizer.json`; without it, tokens are whole words.

    The other arguments are for training, and what they ask for is drawn anew in each pass over the data.
    `max_windows` bounds the windows for one question. With `excerpt_size`, a longer window is thinned to the answer's
    sentence and those that share most words with the question, give or take `excerpt_noise` words.
    `distractor_share` of the questions also get a like paragraph to compete with. `unrelated_share` are asked once
    more of another article, `retrieved_share` of a paragraph that a search finds, and `withheld_share` of their own
    without the answer's sentence, all with "no answer" as the target.
    `variant_share` are asked in lower case, as keywords or with a typo, and `heading_share` are read under their
    article's title. A `teacher` gives the model's `distillation` its lessons. With `as_blocks`, a text of several lines
    is read by its headings, lists and tables, as a `Reader` reads it.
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
        excerpt_noise: float = Drawing.excerpt_noise,
        retrieved_share: float = 0.0,
        variant_share: float = 0.0,
        heading_share: float = 0.0,
        as_blocks: bool = False,
        withheld_share: float = 0.0,
    ) -> None:
        super().__init__(max_instances=max_instances, serialization_dir=serialization_dir)
        if max_windows is not None and max_windows < 1:
            raise ConfigurationError(f"max_windows must be at least 1, not {max_windows}")
        self.token_indexers = token_indexers or {"tokens": WordIndexer()}
        self.tokenizer = _tokenizer(word_pieces, serialization_dir)
        self.windowing = Windowing(window_size, window_overlap, lexical_weight)
        self._max_windows, self._as_blocks = max_windows, as_blocks
        self.teacher = teacher
        self.drawing = Drawing(
            excerpt_size=excerpt_size,
            excerpt_noise=excerpt_noise,
            distractor_share=distractor_share,
            unrelated_share=unrelated_share,
            retrieved_share=retrieved_share,
            withheld_share=withheld_share,
            variant_share=variant_share,
            heading_share=heading_share,
        )

    def corpus(self, data_path: Any) -> Corpus:
        """`data_path` is a path or a list of `Source`s."""
        corpus = Corpus(
            data_path, self.tokenizer, self.windowing, self._max_windows, self.max_instances, self._as_blocks
        )
        if self.teacher:
            self.teacher.teach([file.questions for file in corpus.files if file.source.taught])
        elif unlabelled := [file.source.path for file in corpus.files if not file.source.labelled]:
            raise ConfigurationError(f"{unlabelled[0]}: a file without labels needs a dataset_reader.teacher")
        return corpus

    def instances(self, questions: Iterable[Question]) -> Iterator[list[Instance]]:
        """Each question's, as yet without token indexers."""
        passage_field = cache(lambda window: TokensField(window.tokens))

        def instance(question: TokensField, row: Row, first: int, last: int) -> Instance:
            passage = passage_field(row.window)
            span = {"span_start": IndexField(first, passage), "span_end": IndexField(last, passage)}
            return Instance({"passage": passage, "question": question, **span, "metadata": MetadataField(row)})

        for tokens, rows in questions:
            question = TokensField(tokens)
            yield [instance(question, *row) for row in rows]

    @overrides(check_signature=False)
    def _read(self, file_path: Any) -> Iterator[Instance]:
        return chain.from_iterable(self.instances(self.drawing.draw(self.corpus(file_path), 0)))

    @overrides(check_signature=False)
    def text_to_instance(self, question: str, passage: str) -> Instance:
        """An unlabelled instance with the whole passage as its one window."""
        request = parse_request({"question": question, "passage": passage})
        example = Example("", request.passage, request.question, article=request.passage)
        (tokens,), (question_tokens,) = self.tokenizer([passage]), self.tokenizer.questions([question])
        row = Row(example=example, window=Window.of(tokens, 0, len(tokens), 0, len(tokens)))
        texts = {"passage": tokens, "question": question_tokens}
        fields = {name: TokensField(text, self.token_indexers) for name, text in texts.items()}
        return Instance({**fields, "metadata": MetadataField(row)})

    @overrides(check_signature=False)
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
