"""The tuned data loader."""

import logging
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from typing import Any, Optional

import torch
from allennlp.common.checks import ConfigurationError
from allennlp.common.util import is_distributed
from allennlp.data import DataLoader, DatasetReader, Instance, Vocabulary

from mc_plugins.data.batch_plan import BatchPlan
from mc_plugins.data.indexers import padded_length
from mc_plugins.data.squad_reader import SquadReader
from mc_plugins.data.tokens_field import TokensField
from mc_reader.errors import InputError
from mc_reader.garbage_collection import garbage_collection_paused

logger = logging.getLogger(__name__)


@DataLoader.register("mc_bucketed")
class BucketedLoader(DataLoader):
    """Gives the stock loader's tensors for `mc_squad`, in batches of one length.

    A batch has at most `batch_size` questions and about `max_tokens` passage tokens. With `shuffle`, the order
    follows from the run's `pytorch_seed` and the epoch, and a question's windows stay together. `share_passages` also
    keeps a passage's questions together, so that it is encoded once. `max_batches` ends an epoch early; the next one
    goes on from there. Every worker reads all the data and takes its share of the batches.

    The first `short_epochs` take as many batches, but of excerpts of `short_size` tokens and with no distractors. They
    are several times as fast, and the epochs after them get the model used to full passages. The best epoch is one
    of those, and `mc_trainer` sees to it that there is one.
    """

    def __init__(
        self,
        reader: DatasetReader,
        data_path: str,
        batch_size: int = 32,
        shuffle: bool = False,
        max_tokens: int = 16384,
        share_passages: bool = False,
        max_batches: Optional[int] = None,
        short_epochs: int = 0,
        short_size: int = 64,
    ) -> None:
        if not isinstance(reader, SquadReader):
            raise ConfigurationError("the data loader 'mc_bucketed' needs the dataset reader 'mc_squad'")
        sizes = {"batch_size": batch_size, "max_tokens": max_tokens, "max_batches": max_batches}
        for name, size in (sizes | {"short_size": short_size}).items():
            if size is not None and size < 1:
                raise ConfigurationError(f"{name} must be at least 1, not {size}")
        distributed = torch.distributed
        self._rank, self._workers = (
            (distributed.get_rank(), distributed.get_world_size()) if is_distributed() else (0, 1)
        )
        reader._set_distributed_info(None)
        options = batch_size, max_tokens, shuffle, share_passages, self._workers
        full, short = reader.full_and_short(short_size)
        self._full = _Batches(full, data_path, *options)
        self._short = _Batches(short, data_path, *options) if short_epochs > 0 else None
        self.short_epochs = max(short_epochs, 0)
        size = len(self._full)
        self._epoch_size = min(size, (max_batches or size) * self._workers)
        if self._epoch_size < size:
            logger.warning("With max_batches, an epoch takes %d of the data's %d batches.", self._epoch_size, size)
        self._epoch = self._skip = 0
        self._device = torch.device("cpu")
        self._vocab: Optional[Vocabulary] = None

    def __len__(self) -> int:
        return len(range(self._rank, self._epoch_size, self._workers))

    def seek(self, epoch: int, batches_done: int) -> None:
        """Sets where the next iteration starts."""
        self._epoch, self._skip = epoch, batches_done

    def __iter__(self) -> Iterator[dict[str, Any]]:
        batches = self._short if self._short and self._epoch < self.short_epochs else self._full
        begin = self._epoch * self._epoch_size
        positions = range(begin + self._rank, begin + self._epoch_size, self._workers)[self._skip :]
        self.seek(self._epoch + 1, 0)
        for position in positions:
            yield self._tensors(batches[position])

    def iter_instances(self) -> Iterator[Instance]:
        return self._full.instances()

    def index_with(self, vocab: Vocabulary) -> None:
        self._vocab = vocab
        with garbage_collection_paused():
            for instance in chain(self.iter_instances(), self._short.instances() if self._short else ()):
                instance.index_fields(vocab)

    def set_target_device(self, device: torch.device) -> None:
        self._device = device

    def _tensors(self, instances: list[Instance]) -> dict[str, Any]:
        if self._vocab is None:
            raise ValueError("Call index_with(vocab) before iterating over the data loader.")
        batch: dict[str, Any] = {}
        for name in ("passage", "question"):
            batch[name] = TokensField.batched([instance[name] for instance in instances])
        for name in ("span_start", "span_end"):
            batch[name] = torch.tensor([[instance[name].sequence_index] for instance in instances])
        if self._device.type != "cpu":
            batch = self._to_device(batch)
        return batch | {"metadata": [instance["metadata"].metadata for instance in instances]}

    def _to_device(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self._to_device(item) for key, item in value.items()}
        return (value.pin_memory() if self._device.type == "cuda" else value).to(self._device, non_blocking=True)


class _Batches:
    """One reading of the data. Positions run on from one pass over it into the next."""

    def __init__(
        self, reader: SquadReader, path: str, batch_size: int, max_tokens: int, shuffle: bool, share: bool, workers: int
    ) -> None:
        with garbage_collection_paused():
            self._units = _units(reader.read(path), whole_questions=shuffle)
        if not self._units:
            raise InputError(f"{path}: no questions were read")
        passages: dict[int, int] = {}
        families = [passages.setdefault(id(unit[0]["passage"]), len(passages)) for unit in self._units]
        self._plan = BatchPlan(
            [padded_length(max(len(instance["passage"]) for instance in unit)) for unit in self._units],
            [len(unit) for unit in self._units],
            families if share or not shuffle else range(len(families)),
            batch_size,
            max_tokens,
            seed=torch.initial_seed() if shuffle else None,
            workers=workers if shuffle else 1,
        )
        self._pass = lru_cache(maxsize=1)(self._plan.batches)

    def __len__(self) -> int:
        return len(self._plan)

    def __getitem__(self, position: int) -> list[Instance]:
        data_pass, index = divmod(position, len(self))
        return [instance for unit in self._pass(data_pass)[index] for instance in self._units[unit]]

    def instances(self) -> Iterator[Instance]:
        return (instance for unit in self._units for instance in unit)


def _units(instances: Iterator[Instance], whole_questions: bool) -> list[list[Instance]]:
    units: list[list[Instance]] = []
    for instance in instances:
        row = instance["metadata"].metadata
        if whole_questions and units and row.same_question(units[-1][0]["metadata"].metadata):
            units[-1].append(instance)
        else:
            units.append([instance])
    return units
