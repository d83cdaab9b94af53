"""A report's numbers. Scores are in per cent."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mc_plugins.analysis.comparisons import Comparison
from mc_plugins.analysis.differences import PairedBootstrap
from mc_plugins.analysis.runs import System

type Figures = dict[str, Any]
LONG_SPAN_WORDS = 20
_LENGTHS = {"none": 0, "1": 1, "2": 2, "3": 3, "4-5": 4, "6-8": 6, "9+": 9}
_METRICS = ("f1", "em")
_SPLITS = (("train", "training"), ("holdout", "validation"))


def figures(comparison: Comparison) -> list[Figures]:
    """A run's `difference` is from the baseline. `f1_against` has that of its F1 from each other run, by name."""
    systems = comparison.systems
    shared = {"dev_set": comparison.dev_set and comparison.title, "baseline": systems[0].name, "difference": None}
    found: list[Figures] = [_figures(system) | shared | {"f1_against": {}} for system in systems]
    if comparison.dev_set and len(systems) > 1:
        f1, em = (
            PairedBootstrap([100 * system.per_question(name) for system in systems], systems[0].questions["article"])
            for name in _METRICS
        )
        for each, *pair in zip(found[1:], f1.against(0)[1:], em.against(0)[1:], strict=True):
            each["difference"] = dict(zip(_METRICS, pair, strict=True))
        for index, other in enumerate(found):
            for each, difference in zip(found, f1.against(index), strict=True):
                if each is not other:
                    each["f1_against"][other["name"]] = difference
    return found


def _figures(system: System) -> Figures:
    seconds = system.per_epoch("training_seconds")
    in_bf16 = system.config["trainer"].get("precision") == "bf16"
    teacher_seconds = _first(system, "teacher_seconds")
    found = {
        "name": system.name,
        "seeds": len(system.records),
        "hardware": system.records[0]["hardware"] + (", in bf16" if in_bf16 else ""),
        "parameters": system.records[0]["parameters"],
        "examples": round(sum(system.per_epoch("training_questions"))),
        "minutes": sum(seconds) / 60,
        "has_teacher": system.config["model"].get("distillation") is not None,
        "teacher_minutes": teacher_seconds and teacher_seconds / 60,
        "seconds_per_epoch": sum(seconds) / max(len(seconds), 1),
        "profile": _first(system, "profile"),
        "train": _scores(system, "training"),
        "holdout": _scores(system, "best_validation"),
        "dev": _scores(system, "test"),
        "curves": {
            "minutes": (np.cumsum(seconds) / 60).tolist(),
            **{f"{split}_loss": system.per_epoch(f"{key}_loss") for split, key in _SPLITS},
            **{f"{split}_f1": [100 * value for value in system.per_epoch(f"{key}_f1")] for split, key in _SPLITS},
        },
    }
    if system.questions:
        types = np.array(system.questions["type"])
        lengths = np.array(list(_LENGTHS))[np.digitize(system.questions["gold_words"], list(_LENGTHS.values())) - 1]
        long_spans = [np.array(record["questions"]["words"]) > LONG_SPAN_WORDS for record in system.records]
        found |= {
            "by_type": _grouped(system, types, sorted(set(types), key=lambda kind: (-np.sum(types == kind), kind))),
            "by_answer_words": _grouped(system, lengths, list(_LENGTHS)),
            "end_before_start": 100 * float(system.per_question("crossed").mean())
            if system.chooses_ends_alone
            else None,
            "long_spans": 100 * float(np.mean(long_spans)),
        }
    return found


def _first(system: System, key: str) -> Any:
    """Of what does not depend on the seed."""
    return next((record[key] for record in system.records if record.get(key) is not None), None)


def _scores(system: System, prefix: str) -> dict[str, float] | None:
    metrics = [record["metrics"] | _last_training(record) for record in system.records]
    if any(f"{prefix}_{name}" not in each for each in metrics for name in _METRICS):
        return None
    return {name: 100 * float(np.mean([each[f"{prefix}_{name}"] for each in metrics])) for name in _METRICS}


def _last_training(record: dict[str, Any]) -> dict[str, float]:
    """A run that was recovered after its last epoch has these only in that epoch's figures."""
    return {key: value for last in record["epochs"][-1:] for key, value in last.items() if key.startswith("training_")}


def _grouped(system: System, groups: NDArray, names: list[str]) -> dict[str, dict[str, float]]:
    columns = {name: system.per_question(name) for name in _METRICS}
    return {
        str(group): {"questions": int(chosen.sum())}
        | {name: 100 * float(values[chosen].mean()) for name, values in columns.items()}
        for group in names
        if (chosen := groups == group).any()
    }
