"""How one question went."""

from typing import NamedTuple

from mc_plugins.data.rows import Row
from mc_reader.datasets.squad_scores import score_example
from mc_reader.reading.ranking import Ranking

METRICS = ("em", "f1", "start_acc", "end_acc", "span_acc")


class Outcome(NamedTuple):
    id: str
    start: int
    end: int
    score: float
    crossed: bool
    """Taken one by one, the best end lies before the best start."""
    em: bool
    f1: float
    start_acc: bool
    end_acc: bool
    span_acc: bool

    @classmethod
    def of(cls, row: Row, ranking: Ranking, crossed: bool = False) -> "Outcome":
        answer, probability = ranking.answers()[0]
        em, f1 = score_example(answer.text, row.example, row.version_2)
        if row.gold is None:
            start = end = not (answer.text or row.example.skipped)
        else:
            own = bool(answer.text) and answer.source == 0
            start, end = own and answer.start == row.gold[0], own and answer.end == row.gold[1]
        return cls(row.example.id, answer.start, answer.end, probability, crossed, em, f1, start, end, start and end)
