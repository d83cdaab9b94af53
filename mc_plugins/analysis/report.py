"""Writes a report: `index.html`, `figures.json` and `tables.md`."""

import base64
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mc_plugins.analysis import plots
from mc_plugins.analysis.examples import example_sections
from mc_plugins.analysis.figures import figures
from mc_plugins.analysis.heat_maps import heat_maps
from mc_plugins.analysis.runs import System
from mc_plugins.analysis.tables import markdown, tables
from mc_plugins.predictors.archive_network import ArchiveNetwork
from mc_reader.datasets.example import Example
from mc_reader.datasets.splits import read_split, split_path
from mc_reader.errors import InputError
from mc_reader.extras import needing

_MAX_SYSTEMS_WITH_HEAT_MAPS = 6


def write_report(systems: Sequence[System], folder: Path, data: str | None = None, chosen: Sequence[str] = ()) -> None:
    """`data` is the dev file, for the examples. `chosen` are the ids of the questions that get heat maps."""
    with needing("research"):
        import jinja2
    found = figures(systems)
    shown = tables(found)
    images = {"Curves": plots.curves(found)}
    if scored := [each for each in found if "by_type" in each]:
        images["By question type"] = plots.bars(scored, "by_type", "Question type")
        images["By answer length"] = plots.bars(scored, "by_answer_words", "Words in the first gold answer")
    template = jinja2.Template(Path(__file__).with_name("report.html").read_text(encoding="utf-8"), autoescape=True)
    page = template.render(tables=shown, images=images, source=_data_url, **_with_text(systems, data, chosen))
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "index.html").write_text(page, encoding="utf-8")
    (folder / "figures.json").write_text(json.dumps(found, indent=2) + "\n")
    text = "\n".join(f"## {title}\n\n{markdown(table)}" for title, table in shown.items())
    (folder / "tables.md").write_text(text, encoding="utf-8")


def _data_url(image: bytes) -> str:
    return f"data:image/png;base64,{base64.b64encode(image).decode()}"


def _with_text(systems: Sequence[System], data: str | None, chosen: Sequence[str]) -> dict[str, Any]:
    """The parts that need the passages, which no record holds."""
    ids = systems[0].questions.get("id", [])
    data = data or _own_dev_file(systems[0])
    if not (data and ids):
        if chosen:
            raise InputError("--question needs runs that were scored on dev, and that file as --data")
        return {"sections": {}, "maps": []}
    examples = {example.id: example for example in read_split(data).examples}
    if missing := [name for name in (*chosen, *ids) if name not in examples]:
        raise InputError(f"{data}: it has no question with the id {missing[0]!r}")
    alike = [system for system in systems if system.questions.get("id") == ids]
    return {
        "sections": example_sections(alike, examples, chosen),
        "maps": _maps(alike, [examples[name] for name in chosen or ids[:1]]),
    }


def _own_dev_file(system: System) -> str | None:
    config = system.path.with_name("config.json")
    path = json.loads(config.read_text(encoding="utf-8")).get("test_data_path") if config.is_file() else None
    return path if path and Path(split_path(path)[0]).is_file() else None


def _maps(systems: Sequence[System], examples: list[Example]) -> list[dict[str, Any]]:
    maps = []
    with_archive = [system for system in systems if system.path.with_name("model.tar.gz").is_file()]
    for system in with_archive[:_MAX_SYSTEMS_WITH_HEAT_MAPS]:
        network = ArchiveNetwork.load(system.path.with_name("model.tar.gz"))
        for example in examples:
            maps.append(
                {"name": system.name, "question": example.question, "images": list(heat_maps(network, example))}
            )
    return maps
