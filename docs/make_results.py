"""Rewrites the marked parts of results.md, and its plots, from the records in `results/`."""

import re
from pathlib import Path

from mc_plugins.analysis import plots
from mc_plugins.analysis.figures import figures
from mc_plugins.analysis.runs import load_systems
from mc_plugins.analysis.tables import markdown, tables

DOCS = Path(__file__).parent
RESULTS = DOCS.parent / "results"
PAPERS = {
    "cnn_bidaf": "F1 below 51.0",
    "gru_baseline": "44.0 / 34.7",
    "char_cnn": "43.7 / 34.4",
    "self_attention": "69.0 / 58.7",
    "self_attention_h256": "68.1 / 57.3",
    "self_attention_glove300": "67.8 / 57.2",
}


def page(text: str, found: list[dict]) -> str:
    """Each table of a report goes between `<!-- its title -->` and `<!-- end -->`."""
    shown = tables(found)
    shown["Scores"][0].append("The paper's dev F1 / EM")
    for row in shown["Scores"][1:]:
        row.append(PAPERS.get(row[0], "-"))
    return re.sub(
        r"(<!-- (.+?) -->\n)(?s:.*?)(<!-- end -->)", lambda m: f"{m[1]}\n{markdown(shown[m[2]])}\n{m[3]}", text
    )


if __name__ == "__main__":
    runs, path = figures(load_systems([RESULTS])), DOCS / "results.md"
    path.write_text(page(path.read_text(encoding="utf-8"), runs), encoding="utf-8")
    (DOCS / "images/curves.png").write_bytes(plots.curves(runs))
    (DOCS / "images/by_type.png").write_bytes(plots.bars(runs, "by_type", "Question type"))
    (DOCS / "images/by_length.png").write_bytes(plots.bars(runs, "by_answer_words", "Words in the first gold answer"))
