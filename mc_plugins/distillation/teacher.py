"""Gives training questions their teacher's lessons."""

import hashlib
import json
import logging
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Optional

import numpy as np
from allennlp.common import FromParams
from allennlp.common.checks import ConfigurationError
from allennlp.common.tqdm import Tqdm
from allennlp.common.util import lazy_groups_of

from mc_plugins.compat.device import default_device
from mc_plugins.data import stored_files
from mc_plugins.data.corpus import Question
from mc_plugins.data.excerpts import excerpt
from mc_plugins.data.rows import NO_ANSWER, Row
from mc_plugins.distillation.batch_lessons import TaughtRows, batch_lessons
from mc_plugins.distillation.labeller import Labeller, Pair
from mc_plugins.distillation.lesson import StoredLesson
from mc_plugins.distillation.store import Store, opened, stored
from mc_plugins.locations import cached
from mc_reader.hub import fetch, identity

_CACHE_VERSION = 2
_PROJECTION = b"projection"
_SAMPLE_SIZE = 400
_SECONDS_FILE = "teacher_seconds"
_QUESTIONS_BETWEEN_SAVES = 400
logger = logging.getLogger(__name__)


class Teacher(FromParams):
    """`model` is a Hugging Face QA model, by name or folder. It reads `excerpt_size` tokens around each answer.

    A lesson has its start and end scores, and `state_dim` values of each token's state after its `layer`. That counts
    from 1, and by default lies two thirds of the way up.
    `no_answer` is for a model that was trained to decline: it also reads unanswerable questions, and its score for
    "no answer" is part of each lesson. Lessons are kept by question in the folder `cache` (default: AllenNLP's).
    """

    def __init__(
        self,
        model: str,
        layer: Optional[int] = None,
        state_dim: int = 64,
        excerpt_size: int = 64,
        cache: Optional[str] = None,
        no_answer: bool = False,
        serialization_dir: Optional[str] = None,
    ) -> None:
        if min(state_dim, excerpt_size) < 1:
            raise ConfigurationError("the teacher's state_dim and excerpt_size must be at least 1")
        self._model, self._layer, self._state_dim = model, layer, state_dim
        self._excerpt_size, self._cache = excerpt_size, cache
        self._serialization_dir = serialization_dir
        self._no_answer = no_answer

    def teach(self, files: Sequence[Sequence[Question]]) -> None:
        """Gives each question's home row its lesson, in place."""
        by_file = [[each for question in file for each in self._excerpts(question)] for file in files]
        excerpts = [each for file in by_file for each in file]
        if not excerpts:
            return
        pairs, first = {each.key: each.pair for each in excerpts}, next(filter(None, by_file))
        sample = [pairs[key] for key in sorted({each.key for each in first})[:_SAMPLE_SIZE]]
        with opened(file := self._cache_file(sample)) as store:
            entries = store.entries()
            if missing := {key: pair for key, pair in pairs.items() if key not in entries}:
                self._label(missing, sample, file, store, len(pairs))
                entries = store.entries()
        seconds = str(sum(entries[key].seconds for key in (_PROJECTION, *pairs))).encode()
        stored_files.store(self._serialization_dir, _SECONDS_FILE, lambda output: output.write(seconds))
        taught = [each for each in excerpts if entries[each.key].size]
        for each in taught:
            each.attach(file, self._no_answer)
        if untaught := len(excerpts) - len(taught):
            logger.warning("%d questions are too long for the teacher, and train on their gold answer alone.", untaught)

    def for_sending(self, rows: Sequence[Row], length: int, question_length: int) -> TaughtRows:
        """A batch's rows for another process, which then need not load their lessons."""
        return TaughtRows(rows, batch_lessons(rows, length, question_length, self._state_dim))

    def _excerpts(self, question: Question) -> Iterator["_Excerpt"]:
        for index, (row, first, _) in enumerate(question.rows):
            if row.home and not row.example.skipped and (first != NO_ANSWER or self._no_answer):
                yield _Excerpt(question, index, self._excerpt_size)

    def _label(self, missing: dict[bytes, Pair], sample: list[Pair], file: Path, store: Store, total: int) -> None:
        began = time.perf_counter()
        labeller = Labeller(self._model, self._layer, self._state_dim, default_device())
        if _PROJECTION not in store.entries():
            store.put({_PROJECTION: labeller.projection(sample)}, time.perf_counter() - began)
        projection = stored(file, _PROJECTION)
        with Tqdm.tqdm(desc="Teacher", total=total, initial=total - len(missing), unit="question", leave=False) as bar:
            for keys in lazy_groups_of(missing, _QUESTIONS_BETWEEN_SAVES):
                began = time.perf_counter()
                lessons = labeller.label([missing[key] for key in keys], projection)
                store.put(dict(zip(keys, lessons, strict=True)), time.perf_counter() - began)
                bar.update(len(keys))

    def _cache_file(self, sample: list[Pair]) -> Path:
        """The states' main directions are those of `sample`, so another sample gets another file.

        So does a model that has changed: a hub model's folder is named after its commit.
        """
        folder = fetch(self._model, "config.json").parent
        version = identity(self._model) if Path(self._model).is_dir() else folder.name
        key = _digest([_CACHE_VERSION, version, self._layer, self._state_dim, sample]).hex()[:12]
        place = Path(self._cache).expanduser().absolute() if self._cache else cached("teachers")
        return place / f"{Path(self._model).absolute().name}-{key}.sqlite"


def teacher_seconds(folder: Path) -> float | None:
    """How long the lessons of the run in `folder` took to make, even if it found them in the cache."""
    path = stored_files.stored_path(folder, _SECONDS_FILE)
    return float(path.read_text()) if path else None


class _Excerpt:
    """The sentences of a question's row that the teacher reads, joined by spaces."""

    def __init__(self, question: Question, index: int, size: int) -> None:
        self._question, self._index = question, index
        labelled = question.rows[index]
        whole, kept = labelled[0].window.tokens, excerpt(labelled, question.tokens, size)[0].window.tokens
        gaps = np.flatnonzero(np.diff(whole.starts.searchsorted(kept.starts)) > 1)
        starts, ends = kept.starts[[0, *(gaps + 1)]], kept.ends[[*gaps, -1]]
        self.pair = (
            question.tokens.text,
            " ".join(kept.text[start:end] for start, end in zip(starts, ends, strict=True)),
        )
        self.key = _digest(self.pair)
        self._begins = np.cumsum([0, *(ends - starts + 1)[:-1]])
        self._shifts = (starts - self._begins).astype(np.int32)

    def attach(self, file: Path, no_answer: bool) -> None:
        tokens, rows = self._question
        row, first, last = rows[self._index]
        lesson = StoredLesson(file, self.key, tokens, self._begins, self._shifts, no_answer)
        rows[self._index] = replace(row, lesson=lesson), first, last


def _digest(value: object) -> bytes:
    return hashlib.sha256(json.dumps(value).encode()).digest()[:16]
