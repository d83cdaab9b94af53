"""The tuned data loader."""

import logging
from collections.abc import Iterator
from functools import partial
from itertools import chain, count, groupby, islice
from typing import Any, Optional

import torch
from allennlp.common.checks import ConfigurationError
from allennlp.common.util import is_distributed
from allennlp.data import DataLoader, DatasetReader, Instance, TextFieldTensors, Vocabulary
from allennlp.nn.util import get_text_field_mask
from overrides import overrides

from mc_plugins.data.corpus import Corpus
from mc_plugins.data.drawing import Drawing
from mc_plugins.data.passes import Passes, Unit
from mc_plugins.data.phases import Phase
from mc_plugins.data.preparing import CAN_FORK, default_processes, prepared
from mc_plugins.data.squad_reader import SquadReader
from mc_plugins.data.tokens_field import TokensField
from mc_reader.errors import InputError
from mc_reader.garbage_collection import garbage_collection_paused

_QUESTIONS_IN_A_PART = 8192
logger = logging.getLogger(__name__)


@DataLoader.register("mc_bucketed")
class BucketedLoader(DataLoader):
    """Gives the stock loader's tensors for `mc_squad`, in batches of one length.

    A batch has at most `batch_size` questions and about `max_tokens` passage tokens. With `shuffle`, the order
    follows from the run's `pytorch_seed` and the epoch, and a question's windows stay together. `share_passages` also
    keeps a passage's questions together, so that it is encoded once. `max_batches` ends an epoch early; the next one
    goes on from there. Every worker reads all the data and takes its share of the batches.

    Training goes through `phases`, and then on with the dataset reader's own settings. The best epoch is one of those
    last ones, and `mc_trainer` sees to it that there is one. `short_epochs` is the usual first phase: excerpts of
    `short_size` tokens and no distractors, which is several times as fast. All epochs have as many batches.

    With `shuffle`, `num_workers` processes make the batches ahead, each for a part of the data at a time. By default
    there are up to 8 if there is a GPU, and else none. The batches are the same for any number but 0. Linux only.
    """

    def __init__(
        self,
        reader: DatasetReader,
        data_path: Any,
        batch_size: int = 32,
        shuffle: bool = False,
        max_tokens: int = 16384,
        share_passages: bool = False,
        max_batches: Optional[int] = None,
        short_epochs: int = 0,
        short_size: int = 64,
        phases: Optional[list[Phase]] = None,
        num_workers: Optional[int] = None,
    ) -> None:
        if not isinstance(reader, SquadReader):
            raise ConfigurationError("the data loader 'mc_bucketed' needs the dataset reader 'mc_squad'")
        sizes = {"batch_size": batch_size, "max_tokens": max_tokens, "max_batches": max_batches}
        for name, size in sizes.items():
            if size is not None and size < 1:
                raise ConfigurationError(f"{name} must be at least 1, not {size}")
        if num_workers and not (num_workers > 0 and CAN_FORK):
            raise ConfigurationError(f"num_workers must be 0 or, on Linux, above it, not {num_workers}")
        distributed = torch.distributed
        self._rank, self._workers = (
            (distributed.get_rank(), distributed.get_world_size()) if is_distributed() else (0, 1)
        )
        with garbage_collection_paused():
            corpus = reader.corpus(data_path)
        if not any(file.questions for file in corpus.files):
            raise InputError(f"{data_path}: no questions were read")
        processes = shuffle * (default_processes() if num_workers is None else num_workers)
        questions = sum(file.in_a_pass for file in corpus.files)
        # Only the parts that a run gets to are drawn. Data that never varies is better drawn whole, and kept.
        in_parts = processes or (shuffle and reader.drawing.varies(corpus))
        self._parts = max(questions // max(_QUESTIONS_IN_A_PART, 16 * batch_size), 1) if in_parts else 1
        self._processes, self._teacher = processes * (self._parts > 1), reader.teacher

        def passes(drawing: Drawing) -> Passes:
            """With several parts, each is planned as a pass of its own."""
            draw = partial(_units, reader, corpus, drawing, shuffle, self._parts)
            plan = {"batch_size": batch_size, "max_tokens": max_tokens, "workers": self._workers if shuffle else 1}
            return Passes(draw, self._parts > 1 or drawing.varies(corpus), shuffle, share_passages, **plan)

        short = Phase(short_epochs, {"excerpt_size": short_size, "excerpt_noise": 0.0, "distractor_share": 0.0})
        self._early = [
            each
            for phase in (short, *(phases or ()))
            for each in [passes(reader.drawing.changed(phase.settings, "a phase"))] * phase.epochs
        ]
        self._last = passes(reader.drawing)
        size = len(self._last) * self._parts
        self._epoch_size = min(size, (max_batches or size) * self._workers)
        if self._epoch_size < size:
            logger.warning("With max_batches, an epoch takes %d of the data's %d batches.", self._epoch_size, size)
        self._epoch = self._skip = 0
        self._device = torch.device("cpu")
        self._vocab: Optional[Vocabulary] = None
        self._ahead: Iterator[dict[str, Any]] | None = None
        """The next iteration's batches, where the last one ran to its end."""

    def __len__(self) -> int:
        return len(range(self._rank, self._epoch_size, self._workers))

    @property
    def early_epochs(self) -> int:
        """How many epochs the phases take."""
        return len(self._early)

    def fit_into(self, epochs: int) -> None:
        """Cuts the phases short, where they would leave no epoch for the dataset reader's own settings."""
        del self._early[epochs - 1 :]

    def seek(self, epoch: int, batches_done: int) -> None:
        """Sets where the next iteration starts."""
        if (epoch, batches_done) != (self._epoch, self._skip):
            self._epoch, self._skip, self._ahead = epoch, batches_done, None

    def close(self) -> None:
        """Ends the processes that are making the next epoch's batches."""
        self._ahead = None

    @overrides(check_signature=False)
    def __iter__(self) -> Iterator[dict[str, Any]]:
        if self._vocab is None:
            raise ValueError("Call index_with(vocab) before iterating over the data loader.")
        epoch, skip = self._epoch, self._skip
        batches = self._ahead or self._batches_from(epoch, skip)
        self.seek(epoch + 1, 0)
        for batch in islice(batches, max(len(self) - skip, 0)):
            yield batch if self._device.type == "cpu" else self._to_device(batch)
        if self._processes and (self._epoch, self._skip) == (epoch + 1, 0):
            self._ahead = batches

    @overrides(check_signature=False)
    def iter_instances(self) -> Iterator[Instance]:
        return chain.from_iterable(map(self._last.instances, range(self._parts)))

    @overrides(check_signature=False)
    def index_with(self, vocab: Vocabulary) -> None:
        self._vocab = vocab

    @overrides(check_signature=False)
    def set_target_device(self, device: torch.device) -> None:
        self._device = device

    def _batches_from(self, epoch: int, skip: int) -> Iterator[dict[str, Any]]:
        """Through all epochs to come."""
        jobs = (
            (each, list(positions))
            for each in count(epoch)
            for _, positions in groupby(self._positions(each)[skip * (each == epoch) :], partial(self._part, each))
        )
        if self._processes:
            return prepared(self._batches, jobs, self._processes)
        return chain.from_iterable(map(self._batches, jobs))

    def _positions(self, epoch: int) -> range:
        begin = epoch * self._epoch_size
        return range(begin + self._rank, begin + self._epoch_size, self._workers)

    def _passes(self, epoch: int) -> Passes:
        return self._early[epoch] if epoch < len(self._early) else self._last

    def _part(self, epoch: int, position: int) -> int:
        return position // len(self._passes(epoch))

    def _batches(self, job: tuple[int, list[int]]) -> Iterator[dict[str, Any]]:
        epoch, positions = job
        for position in positions:
            yield self._tensors(self._passes(epoch).batch(position, self._vocab))

    def _tensors(self, instances: list[Instance]) -> dict[str, Any]:
        batch: dict[str, Any] = {}
        for name in ("passage", "question"):
            batch[name] = TokensField.batched([instance[name] for instance in instances])
        for name in ("span_start", "span_end"):
            batch[name] = torch.tensor([[instance[name].sequence_index] for instance in instances])
        rows = [instance["metadata"].metadata for instance in instances]
        if self._teacher and self._processes:
            rows = self._teacher.for_sending(rows, *(_length(batch[name]) for name in ("passage", "question")))
        return batch | {"metadata": rows}

    def _to_device(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self._to_device(item) for key, item in value.items()}
        if not isinstance(value, torch.Tensor):
            return value
        return (value.pin_memory() if self._device.type == "cuda" else value).to(self._device, non_blocking=True)


def _length(text: TextFieldTensors) -> int:
    return get_text_field_mask(text).shape[1]


def _units(
    reader: SquadReader, corpus: Corpus, drawing: Drawing, whole_questions: bool, parts: int, part: int
) -> list[Unit]:
    questions = list(reader.instances(drawing.draw(corpus, part, parts)))
    instances = [instance for question in questions for instance in question]
    for instance in instances:
        reader.apply_token_indexers(instance)
    return questions if whole_questions else [[instance] for instance in instances]
