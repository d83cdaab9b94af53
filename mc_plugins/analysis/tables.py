"""A report's tables, as rows of text. The first row is the header, and each other is a run's."""

import re
from collections.abc import Callable
from typing import Any

from mc_plugins.analysis.figures import LONG_SPAN_WORDS, Figures

type Table = list[list[str]]
type Columns = dict[str, Callable[[Figures], str]]
GROUPINGS = {"By question type": "by_type", "By answer length": "by_answer_words"}


def tables(figures: list[Figures]) -> dict[str, Table]:
    """For the runs of one comparison."""
    found = {"Scores": _table(figures, _scores(figures)), "Cost": _table(figures, _cost(figures))}
    if profiled := [each for each in figures if each["profile"]]:
        found["Answering"] = _table(profiled, _ANSWERING)
    if figures[0]["dev_set"]:
        found |= {title: _grouped(figures, key) for title, key in GROUPINGS.items()}
        found["Error kinds"] = _table(figures, _ERRORS)
    return found


def markdown(table: Table) -> str:
    rows = [list(map(escaped, row)) for row in table]
    return "".join(f"| {' | '.join(row)} |\n" for row in (rows[0], ["---"] * len(rows[0]), *rows[1:]))


def escaped(text: str) -> str:
    """For Markdown, on one line."""
    return re.sub(r"[|<>\[\]*`\\]", r"\\\g<0>", " ".join(text.split()))


def difference_column(figures: list[Figures], baseline: str) -> list[str]:
    """The last column of the scores, from its header down."""
    gaps = [each["f1_against"].get(baseline) for each in figures]
    cells = ["{mean:+.1f} ({low:+.1f} to {high:+.1f})".format(**gap) if gap else "-" for gap in gaps]
    return [f"Dev F1 less {baseline}'s (95%)", *cells]


def slot_table(profile: dict[str, Any]) -> Table:
    """A row for each slot of one run, and one for its whole model."""
    whole = profile["model"]
    return [
        ["Slot", "Time", "Questions/s", "Median ms", "95% ms", "MFLOP", "Parameters", "Frozen"],
        *(
            [
                name,
                f"{whole['questions_per_second'] / cost['questions_per_second']:.0%}",
                f"{cost['questions_per_second']:,.1f}",
                f"{cost['median_ms']:,.2f}",
                f"{cost['slow_ms']:,.2f}",
                f"{cost['operations'] / 1e6:,.1f}",
                f"{cost['parameters']:,}",
                f"{cost['frozen']:,}",
            ]
            for name, cost in (profile["slots"] | {"Whole model": whole}).items()
        ),
    ]


def conditions(profile: dict[str, Any]) -> str:
    """Speeds compare only if these are equal."""
    return "{questions:,} questions of {data} in batches of {batch_size}, on {hardware}".format(**profile)


def _table(figures: list[Figures], columns: Columns) -> Table:
    return [["Run", *columns], *([each["name"], *(cell(each) for cell in columns.values())] for each in figures)]


def _scores(figures: list[Figures]) -> Columns:
    columns: Columns = {
        "Seeds": lambda each: str(each["seeds"]),
        "Train F1 / EM": lambda each: _pair(each["train"]),
        "Holdout F1 / EM": lambda each: _pair(each["holdout"]),
        "Dev F1 / EM": lambda each: _pair(each["dev"]),
    }
    if figures[0]["f1_against"]:
        header, *cells = difference_column(figures, figures[0]["name"])
        by_name = {each["name"]: cell for each, cell in zip(figures, cells, strict=True)}
        columns[header] = lambda each: by_name[each["name"]]
    return columns


def _cost(figures: list[Figures]) -> Columns:
    return {
        "Trained parameters": "{parameters:,}".format_map,
        "Examples": "{examples:,}".format_map,
        "Training minutes": "{minutes:.1f}".format_map,
        **({"Teacher's minutes": _teacher} if any(each["has_teacher"] for each in figures) else {}),
        "Seconds an epoch": "{seconds_per_epoch:,.0f}".format_map,
        "Hardware": "{hardware}".format_map,
    }


def _teacher(each: Figures) -> str:
    if each["teacher_minutes"] is None:
        return "not recorded" if each["has_teacher"] else "-"
    return f"{each['teacher_minutes']:.1f}"


def _grouped(figures: list[Figures], key: str) -> Table:
    groups = figures[0][key]
    header = ["Run (F1 / EM)", *(f"{name} ({group['questions']:,})" for name, group in groups.items())]
    return [header, *([each["name"], *(_pair(each[key].get(name)) for name in groups)] for each in figures)]


def _share(value: float | None) -> str:
    return "-" if value is None else f"{value:.1f}%"


def _pair(scores: dict[str, float] | None) -> str:
    return f"{scores['f1']:.1f} / {scores['em']:.1f}" if scores else "-"


_ANSWERING: Columns = {
    "Dev F1": lambda each: f"{each['dev']['f1']:.1f}" if each["dev"] else "-",
    "Questions a second": "{profile[model][questions_per_second]:,.1f}".format_map,
    "Median ms": "{profile[model][median_ms]:,.1f}".format_map,
    "MFLOP a question": lambda each: f"{each['profile']['model']['operations'] / 1e6:,.0f}",
    "Measured with": lambda each: conditions(each["profile"]),
}
_ERRORS: Columns = {
    "End before start": lambda each: _share(each["end_before_start"]),
    f"Spans of over {LONG_SPAN_WORDS} words": lambda each: _share(each["long_spans"]),
}
