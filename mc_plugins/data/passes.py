"""The batches of pass after pass over the data."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import Any

import torch
from allennlp.data import Instance, Vocabulary

from mc_plugins.data.batch_plan import BatchPlan
from mc_plugins.data.indexers import padded_length
from mc_reader.garbage_collection import garbage_collection_paused

Unit = list[Instance]
"""Instances that go into one batch."""


class Passes:
    """Positions run on from one pass into the next. `draw` gives a pass's units, which differ only if it `varies`.

    Every pass has as many batches as the first. One pass is held at a time.
    """

    def __init__(
        self, draw: Callable[[int], list[Unit]], varies: bool, shuffle: bool, share_passages: bool, **plan: Any
    ) -> None:
        self._draw, self._varies, self._by_passage = draw, varies, share_passages or not shuffle
        self._new_plan: Callable[..., BatchPlan] = partial(
            BatchPlan, seed=torch.initial_seed() if shuffle else None, **plan
        )
        self._units: list[Unit] = []
        self._drawn: int | None = None
        self._planned: int | None = None

    def __len__(self) -> int:
        return self._count

    def batch(self, position: int, vocab: Vocabulary) -> list[Instance]:
        data_pass, index = divmod(position, len(self))
        if data_pass != self._planned:
            self._hold(data_pass if self._varies else 0, len(self))
            self._batches, self._planned = self._plan.batches(data_pass), data_pass
        # A pass of very few questions may not fill as many batches as the first.
        instances = [each for unit in self._batches[index % len(self._batches)] for each in self._units[unit]]
        for instance in instances:
            instance.index_fields(vocab)
        return instances

    def instances(self, data_pass: int) -> Iterator[Instance]:
        self._hold(data_pass, len(self))
        return (instance for unit in self._units for instance in unit)

    @cached_property
    def _count(self) -> int:
        self._hold(0, None)
        return len(self._plan)

    @garbage_collection_paused()
    def _hold(self, data_pass: int, count: int | None) -> None:
        if data_pass == self._drawn:
            return
        self._units, self._drawn, self._planned = [], None, None
        units = self._draw(data_pass)
        passages: dict[int, int] = {}
        families = [passages.setdefault(id(unit[0]["passage"]), len(passages)) for unit in units]
        self._plan = self._new_plan(
            [padded_length(max(len(instance["passage"]) for instance in unit)) for unit in units],
            [len(unit) for unit in units],
            families if self._by_passage else range(len(families)),
            count=count,
            question_lengths=None if self._by_passage else [padded_length(len(unit[0]["question"])) for unit in units],
        )
        self._units, self._drawn = units, data_pass
