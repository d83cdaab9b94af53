"""Tells which questions a run was scored on. A file's name cannot: any data set may have a `dev.json`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from mc_plugins.training.digest import digest_of
from mc_reader.datasets.example import Example


@dataclass(kw_only=True, eq=False)
class DevSet:
    name: str
    gold_words: dict[str, int]
    """The length of each question's first gold answer, by its id, in the order of the set's records."""
    digest: str | None
    """Of the texts. Not every record has it."""

    def is_in(self, examples: Mapping[str, Example]) -> bool:
        """Whether `examples`, by their ids, have the texts that the runs were scored on."""
        if not self.gold_words.keys() <= examples.keys():
            return False
        own = [examples[name] for name in self.gold_words]
        if self.digest:
            return digest_of(own) == self.digest
        return [len(each.answers[0].text.split()) if each.answers else 0 for each in own] == [*self.gold_words.values()]


class DevSets:
    def __init__(self) -> None:
        self._known: list[DevSet] = []

    def join(self, record: dict[str, Any]) -> DevSet | None:
        """The record's set. Its questions are put in that set's order, so that runs compare row by row."""
        columns, digest = record["questions"], record.get("dev_digest")
        if not columns:
            return None
        gold_words = dict(zip(columns["id"], columns["gold_words"], strict=True))
        for known in self._known:
            if known.gold_words == gold_words and (known.digest == digest or None in (known.digest, digest)):
                known.digest = known.digest or digest
                rows = {name: row for row, name in enumerate(columns["id"])}
                record["questions"] = {
                    column: [values[rows[name]] for name in known.gold_words] for column, values in columns.items()
                }
                return known
        name = str(record["config"].get("test_data_path") or "dev").rpartition("/")[2]
        self._known.append(DevSet(name=name, gold_words=gold_words, digest=digest))
        return self._known[-1]
