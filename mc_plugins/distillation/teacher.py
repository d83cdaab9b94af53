"""Gives training questions their teacher's lessons."""

import hashlib
import json
import logging
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Optional

import numpy as np
from allennlp.common import FromParams
from allennlp.common.checks import ConfigurationError
from allennlp.common.tqdm import Tqdm
from numpy.typing import NDArray

from mc_plugins.data import stored_files
from mc_plugins.data.excerpts import excerpt
from mc_plugins.data.labelling import Labelled
from mc_plugins.distillation.labeller import Labeller, Pair
from mc_plugins.distillation.lesson import Lesson, counterparts
from mc_plugins.distillation.store import Store, opened
from mc_plugins.locations import cached
from mc_reader.hub import fetch
from mc_reader.text.tokens import Tokens

_CACHE_VERSION = 1
_PROJECTION = b"projection"
_TIME = b"time"
_SECONDS_FILE = "teacher_seconds"
_QUESTIONS_BETWEEN_SAVES = 400
logger = logging.getLogger(__name__)


class Teacher(FromParams):
    """`model` is a Hugging Face QA model, by name or folder. It reads `excerpt_size` tokens around each answer.

    A lesson has its start and end scores, and `state_dim` values of each token's state after its `layer`. That counts
    from 1, and by default lies two thirds of the way up.
    Lessons are kept in the folder `cache` (default: AllenNLP's), so a run that was stopped goes on where it was, and
    later runs on the same questions do not load the model.
    """

    def __init__(
        self,
        model: str,
        layer: Optional[int] = None,
        state_dim: int = 64,
        excerpt_size: int = 64,
        cache: Optional[str] = None,
        serialization_dir: Optional[str] = None,
    ) -> None:
        if min(state_dim, excerpt_size) < 1:
            raise ConfigurationError("the teacher's state_dim and excerpt_size must be at least 1")
        self._model, self._layer, self._state_dim = model, layer, state_dim
        self._excerpt_size, self._cache = excerpt_size, cache
        self._serialization_dir = serialization_dir
        self._seconds: dict[Path, float] = {}

    def teach(self, labelled: Sequence[list[Labelled]], questions: Sequence[Tokens]) -> None:
        """Adds a lesson, in place, to each question's row with the answer."""
        found = [
            (rows, index, question)
            for rows, question in zip(labelled, questions, strict=True)
            for index, (_, first, _) in enumerate(rows)
            if first >= 0
        ]
        lessons = self._lessons([(rows[index], question) for rows, index, question in found])
        for (rows, index, _), lesson in zip(found, lessons, strict=True):
            row, first, last = rows[index]
            rows[index] = replace(row, lesson=lesson), first, last

    def _lessons(self, questions: Sequence[tuple[Labelled, Tokens]]) -> list[Lesson | None]:
        """None where the question and the excerpt are longer than the teacher can read."""
        texts = [_Excerpt(labelled, question, self._excerpt_size) for labelled, question in questions]
        pairs = [each.pair for each in texts]
        keys = list(map(_digest, pairs))
        with opened(file := self._cache_file(keys)) as store:
            known = {key: store.get(key) for key in keys}
            if missing := {key: pair for key, pair in zip(keys, pairs, strict=True) if known[key] is None}:
                self._label(missing, store, len(known))
                known |= {key: store.get(key) for key in missing}
            if spent := store.get(_TIME):
                self._seconds[file] = spent["seconds"].item()
                total = str(sum(self._seconds.values())).encode()
                stored_files.store(self._serialization_dir, _SECONDS_FILE, lambda output: output.write(total))
        lessons = [text.lesson(known[key]) for key, text in zip(keys, texts, strict=True)]
        if untaught := sum(lesson is None for lesson in lessons):
            logger.warning("%d questions are too long for the teacher, and train on their gold answer alone.", untaught)
        return lessons

    def _label(self, missing: dict[bytes, Pair], store: Store, total: int) -> None:
        spent = store.get(_TIME) or {"seconds": np.zeros(1)}
        began = time.perf_counter() - spent["seconds"]
        labeller = Labeller(self._model, self._layer, self._state_dim)
        keys, pairs = list(missing), list(missing.values())
        if not (projection := store.get(_PROJECTION)):
            projection = labeller.projection(pairs)
            store.put({_PROJECTION: projection})
        with Tqdm.tqdm(desc="Teacher", total=total, initial=total - len(keys), unit="question", leave=False) as bar:
            for begin in range(0, len(keys), _QUESTIONS_BETWEEN_SAVES):
                part = slice(begin, begin + _QUESTIONS_BETWEEN_SAVES)
                lessons = dict(zip(keys[part], labeller.label(pairs[part], projection), strict=True))
                store.put(lessons | {_TIME: {"seconds": time.perf_counter() - began}})
                bar.update(len(keys[part]))

    def _cache_file(self, keys: list[bytes]) -> Path:
        """Other questions get another, as the states' main directions depend on them.

        So does a model that has changed: a hub model's folder is named after its commit.
        """
        folder = fetch(self._model, "config.json").parent
        version: object = folder.name
        if Path(self._model).is_dir():
            files = [path for path in sorted(folder.iterdir()) if path.is_file()]
            version = [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in files]
        questions = hashlib.sha256(b"".join(sorted(set(keys)))).hexdigest()
        key = _digest([_CACHE_VERSION, version, self._layer, self._state_dim, questions]).hex()[:12]
        place = Path(self._cache).expanduser() if self._cache else cached("teachers")
        return place / f"{Path(self._model).absolute().name}-{key}.sqlite"


def teacher_seconds(folder: Path) -> float | None:
    """How long the lessons of the run in `folder` took to make, even if it found them in the cache."""
    path = stored_files.stored_path(folder, _SECONDS_FILE)
    return float(path.read_text()) if path else None


class _Excerpt:
    """The sentences that the teacher reads, joined by spaces."""

    def __init__(self, labelled: Labelled, question: Tokens, size: int) -> None:
        whole, kept = labelled[0].window.tokens, excerpt(labelled, question, size)[0].window.tokens
        gaps = np.flatnonzero(np.diff(whole.starts.searchsorted(kept.starts)) > 1)
        starts, ends = kept.starts[[0, *(gaps + 1)]], kept.ends[[*gaps, -1]]
        self.pair = question.text, " ".join(kept.text[start:end] for start, end in zip(starts, ends, strict=True))
        self._question = question
        self._begins = np.cumsum([0, *(ends - starts + 1)[:-1]])
        self._shifts = (starts - self._begins).astype(np.int32)

    def lesson(self, arrays: dict[str, NDArray] | None) -> Lesson | None:
        if not arrays:
            return None
        places, states, asked = arrays["places"], arrays["states"], int((arrays["side"] == 0).sum())
        shifts = self._shifts[self._begins.searchsorted(places[asked:, 1:] - 1, "right") - 1]
        question_states = states[counterparts(self._question, places[:asked])]
        return Lesson(places[asked:] + shifts, arrays["scores"][asked:], states[asked:], question_states)


def _digest(value: object) -> bytes:
    return hashlib.sha256(json.dumps(value).encode()).digest()[:16]
