"""A report's tables, as rows of text. The first row is the header."""

import re
from typing import Any

from mc_plugins.analysis.figures import LONG_SPAN_WORDS

Table = list[list[str]]


def tables(figures: list[dict[str, Any]]) -> dict[str, Table]:
    scored = [each for each in figures if "by_type" in each]
    found = {"Scores": _scores(figures), "Cost": _cost(figures)}
    if scored:
        found["By question type"] = _grouped(scored, "by_type", "Type")
        found["By answer length"] = _grouped(scored, "by_answer_words", "Words")
        found["Error kinds"] = [
            ["Run", "End before start", f"Spans of over {LONG_SPAN_WORDS} words"],
            *([each["name"], _share(each["end_before_start"]), _share(each["long_spans"])] for each in scored),
        ]
    return found


def markdown(table: Table) -> str:
    rows = [[re.sub(r"[|<>\[\]*`\\]", r"\\\g<0>", " ".join(cell.split())) for cell in row] for row in table]
    return "".join(f"| {' | '.join(row)} |\n" for row in (rows[0], ["---"] * len(rows[0]), *rows[1:]))


def _share(value: float | None) -> str:
    return "-" if value is None else f"{value:.1f}%"


def _pair(scores: dict[str, float] | None) -> str:
    return f"{scores['f1']:.1f} / {scores['em']:.1f}" if scores else "-"


def _scores(figures: list[dict[str, Any]]) -> Table:
    rows = [
        ["Run", "Seeds", "Train F1 / EM", "Holdout F1 / EM", "Dev F1 / EM", f"Dev F1 less {figures[0]['name']}'s (95%)"]
    ]
    for each in figures:
        gap = (
            "{mean:+.1f} ({low:+.1f} to {high:+.1f})".format(**each["difference"]["f1"]) if each["difference"] else "-"
        )
        rows.append(
            [each["name"], str(each["seeds"]), *(_pair(each[split]) for split in ("train", "holdout", "dev")), gap]
        )
    return rows


def _cost(figures: list[dict[str, Any]]) -> Table:
    cells = "{name}", "{parameters:,}", "{examples:,}", "{minutes:.1f}", "{seconds_per_epoch:,.0f}", "{hardware}"
    header = ["Run", "Trained parameters", "Examples", "Training minutes", "Seconds an epoch", "Hardware"]
    return [header, *([cell.format(**each) for cell in cells] for each in figures)]


def _grouped(figures: list[dict[str, Any]], key: str, title: str) -> Table:
    rows = [[title, "Questions", *(f"{each['name']} F1 / EM" for each in figures)]]
    for group, first in figures[0][key].items():
        rows.append([group, f"{first['questions']:,}", *(_pair(each[key].get(group)) for each in figures)])
    return rows
