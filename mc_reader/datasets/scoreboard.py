"""Exact match and F1 of whole files, as figures and as a table."""

from collections.abc import Mapping, Sequence
from statistics import fmean

from mc_reader.datasets.dataset import Dataset
from mc_reader.datasets.squad_scores import score_example
from mc_reader.files import printable

type Figures = dict[str, float]
_COLUMNS = {
    "questions": "Questions",
    "em": "EM",
    "f1": "F1",
    "has_answer_questions": "With answer",
    "has_answer_em": "EM",
    "has_answer_f1": "F1",
    "no_answer_questions": "Without",
    "no_answer_em": "Declined",
    "skipped_questions": "Skipped",
}


def figures_of(dataset: Dataset, answers: Mapping[str, str]) -> Figures:
    """Scores run from 0 to 1. Questions with and without an answer are also scored apart, if there are both."""
    scores = {each: score_example(answers.get(each.id, ""), each, dataset.version_2) for each in dataset.examples}
    groups = {
        "": list(scores.values()),
        "has_answer_": [score for example, score in scores.items() if not example.unanswerable],
        "no_answer_": [score for example, score in scores.items() if example.unanswerable],
    }
    figures: Figures = {}
    for prefix in groups if all(groups.values()) else [""]:
        matches, f1s = zip(*groups[prefix], strict=True)
        figures |= {f"{prefix}questions": len(matches), f"{prefix}em": fmean(matches), f"{prefix}f1": fmean(f1s)}
    if skipped := sum(example.skipped for example in dataset.examples):
        figures["skipped_questions"] = skipped
    return figures


def mean_of(files: Sequence[Figures]) -> Figures:
    """Each file counts the same, whatever its size. Numbers of questions are summed."""
    return {
        name: (sum if _is_count(name) else fmean)([figures[name] for figures in files])
        for name in files[0]
        if all(name in figures for figures in files)
    }


def table(rows: Mapping[str, Figures], heading: str = "File") -> str:
    names = [name for name in _COLUMNS if any(name in figures for figures in rows.values())]
    cells = [[heading, *(_COLUMNS[name] for name in names)]]
    cells += [[printable(row), *(_cell(name, figures.get(name)) for name in names)] for row, figures in rows.items()]
    return aligned(cells)


def aligned(cells: Sequence[Sequence[str]]) -> str:
    """For a terminal: the first column to the left, and the others to the right."""
    first, *widths = (max(map(len, column)) for column in zip(*cells, strict=True))
    return "\n".join("  ".join([row.ljust(first), *map(str.rjust, rest, widths)]).rstrip() for row, *rest in cells)


def _cell(name: str, value: float | None) -> str:
    return "" if value is None else f"{value:,}" if _is_count(name) else f"{100 * value:.1f}"


def _is_count(name: str) -> bool:
    return name.endswith("questions")
