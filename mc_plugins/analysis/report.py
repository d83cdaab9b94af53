"""Writes a report: `index.html`, `figures.json` and `tables.md`."""

import base64
import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mc_plugins.analysis import plots
from mc_plugins.analysis.comparisons import Comparison
from mc_plugins.analysis.dev_texts import Texts, dev_texts
from mc_plugins.analysis.examples import example_sections
from mc_plugins.analysis.figures import Figures, figures
from mc_plugins.analysis.heat_maps import heat_map_sections
from mc_plugins.analysis.tables import GROUPINGS, conditions, difference_column, escaped, markdown, slot_table, tables
from mc_reader.errors import InputError
from mc_reader.extras import needing

_PAGE = Path(__file__).with_name("page")


def write_report(
    compared: Sequence[Comparison], folder: Path, data: Sequence[str] = (), chosen: Sequence[str] = ()
) -> None:
    """`data` are dev files, for the examples. `chosen` are the ids of the questions that get heat maps."""
    with needing("research"):
        import jinja2
    texts = dev_texts(compared, data)
    _check_chosen(chosen, compared, texts)
    parts = [_part(comparison, own, chosen) for comparison, own in zip(compared, texts, strict=True)]
    script, style = ((_PAGE / name).read_text(encoding="utf-8") for name in ("script.js", "style.css"))
    templates = jinja2.Environment(loader=jinja2.FileSystemLoader(_PAGE), autoescape=True, trim_blocks=True)
    page = templates.get_template("report.html").render(
        parts=parts,
        groupings=GROUPINGS,
        legend=list(zip(plots.COLOURS, plots.MARKERS.values(), strict=True)),
        style=style,
        script=script,
        script_digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "index.html").write_text(page, encoding="utf-8")
    found = [each for part in parts for each in part["figures"]]
    (folder / "figures.json").write_text(json.dumps(found, indent=2) + "\n")
    (folder / "tables.md").write_text("\n".join(map(_markdown, parts)), encoding="utf-8")


def _check_chosen(chosen: Sequence[str], compared: Sequence[Comparison], texts: Sequence[Texts | None]) -> None:
    for name in chosen:
        found = [own for each, own in zip(compared, texts, strict=True) if name in _ids(each)]
        if not any(found):
            cause = "needs the dev file as --data" if found else "is not the id of a question in the runs' dev set"
            raise InputError(f"--question {name} {cause}")


def _ids(comparison: Comparison) -> list[str]:
    return comparison.systems[0].questions.get("id", [])


def _part(comparison: Comparison, texts: Texts | None, chosen: Sequence[str]) -> dict[str, Any]:
    found = figures(comparison)
    part = {
        "title": comparison.title,
        "figures": found,
        "tables": tables(found),
        "differences": [difference_column(found, each["name"]) for each in found if each["f1_against"]],
        "speeds": _speeds(found),
        "slots": {each["name"]: slot_table(each["profile"]) for each in found if each["profile"]},
        "curves": _curves(found),
        "has_texts": texts is not None,
    }
    if texts:
        ids = _ids(comparison)
        mapped = [name for name in dict.fromkeys(chosen) if name in ids] or ids[:1]
        part["sections"] = example_sections(comparison.systems, texts, chosen)
        part["maps"] = heat_map_sections(comparison.systems, [texts[name] for name in mapped])
    return part


def _speeds(found: list[Figures]) -> list[dict[str, Any]]:
    """A plot for each set of runs whose speeds were measured alike."""
    alike: dict[tuple[str, str], list[Figures]] = {}
    for each in found:
        if each["profile"] and each["dev"]:
            alike.setdefault((conditions(each["profile"]), each["profile"]["digest"]), []).append(each)
    return [{"conditions": key[0], "runs": runs, "plot": plots.f1_by_speed(runs)} for key, runs in alike.items()]


def _curves(found: list[Figures]) -> list[dict[str, Any]]:
    """Rows of plots, each with the baseline and as few other runs as the eye can follow."""
    size = len(plots.COLOURS) - 1
    rows = [[found[0], *found[begin : begin + size]] for begin in range(1, max(len(found), 2), size)]
    return [
        {
            "runs": runs,
            "plots": {
                "Loss by epoch": plots.by_epoch(runs, "loss", "Loss"),
                "F1 by epoch": plots.by_epoch(runs, "f1", "F1"),
                "Holdout F1 by minute": plots.by_minute(runs),
            },
        }
        for runs in rows
    ]


def _markdown(part: dict[str, Any]) -> str:
    sections = (f"## {title}\n\n{markdown(table)}" for title, table in part["tables"].items())
    return "\n".join([f"# {escaped(part['title'])}\n", *sections])
