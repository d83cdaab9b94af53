"""Rewrites the marked tables of results.md from the records in `results/`."""

import re
from pathlib import Path

from mc_plugins.analysis.comparisons import comparisons
from mc_plugins.analysis.figures import figures
from mc_plugins.analysis.runs import load_systems
from mc_plugins.analysis.tables import Table, markdown, tables

DOCS = Path(__file__).parent
RESULTS = DOCS.parent / "results"
PAPERS = {
    "cnn_bidaf": "F1 below 51.0",
    "cnn_bidaf_dropout": "F1 below 51.0",
    "cnn_bidaf_long": "F1 below 51.0",
    "cnn_bidaf_paper_recipe": "F1 below 51.0",
    "gru_baseline": "44.0 / 34.7",
    "char_cnn": "43.7 / 34.4",
    "self_attention": "69.0 / 58.7",
    "self_attention_h256": "68.1 / 57.3",
    "self_attention_glove300": "67.8 / 57.2",
}
ORDER = [
    "unchanged",
    "cnn_bidaf",
    "cnn_bidaf_dropout",
    "cnn_bidaf_long",
    "cnn_bidaf_paper_recipe",
    "cnn_lstm_bidaf",
    "lstm_bidaf",
    *PAPERS,
    "quick_cnn",
    "quick_cnn_15",
]


def runs(folder: Path) -> list[dict]:
    """The first is the one that the others are compared with."""
    systems = load_systems([folder])
    systems.sort(key=lambda each: ORDER.index(each.name) if each.name in ORDER else len(ORDER))
    (comparison,) = comparisons(systems)
    return figures(comparison)


def ablation(folder: Path) -> Table:
    """The scores without those on train, then the parameters, examples and minutes."""
    shown = tables(runs(folder))
    return [[*row[:2], *row[3:], *cost[1:4]] for row, cost in zip(shown["Scores"], shown["Cost"], strict=True)]


def page(text: str, found: list[dict]) -> str:
    """A table goes between `<!-- its title -->` and `<!-- end -->`. An ablation's title is its folder's name."""
    shown = tables(found) | {folder.name: ablation(folder) for folder in RESULTS.glob("ablations/*")}
    shown["Scores"][0].append("The paper's dev F1 / EM")
    for row in shown["Scores"][1:]:
        row.append(PAPERS.get(row[0], "-"))
    return re.sub(
        r"(<!-- (.+?) -->\n)(?s:.*?)(<!-- end -->)", lambda m: f"{m[1]}\n{markdown(shown[m[2]])}\n{m[3]}", text
    )


if __name__ == "__main__":
    found, path = runs(RESULTS), DOCS / "results.md"
    path.write_text(page(path.read_text(encoding="utf-8"), found), encoding="utf-8")
