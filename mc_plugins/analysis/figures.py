"""A report's numbers. Scores are in per cent."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mc_plugins.analysis.runs import System

LONG_SPAN_WORDS = 20
_LENGTHS = {"none": 0, "1": 1, "2": 2, "3": 3, "4-5": 4, "6-8": 6, "9+": 9}
_RESAMPLES = 10_000


def figures(systems: Sequence[System]) -> list[dict[str, Any]]:
    """Differences are against the first system."""
    return [_figures(system) | {"difference": _difference(system, systems[0])} for system in systems]


def paired_bootstrap(differences: NDArray, articles: NDArray) -> tuple[float, float]:
    """The 95% interval of the mean. Questions on one article are not independent, so articles are resampled."""
    _, article = np.unique(articles, return_inverse=True)
    sums, counts = np.bincount(article, differences), np.bincount(article)
    chance = np.random.default_rng(0)
    draws = (chance.integers(len(sums), size=len(sums)) for _ in range(_RESAMPLES))
    low, high = np.percentile([sums[draw].sum() / counts[draw].sum() for draw in draws], [2.5, 97.5])
    return float(low), float(high)


def _figures(system: System) -> dict[str, Any]:
    seconds = system.per_epoch("training_seconds")
    in_bf16 = system.records[0]["config"]["trainer"].get("precision") == "bf16"
    found = {
        "name": system.name,
        "seeds": len(system.records),
        "hardware": system.records[0]["hardware"] + (", in bf16" if in_bf16 else ""),
        "parameters": system.records[0]["parameters"],
        "examples": round(sum(system.per_epoch("training_questions"))),
        "minutes": sum(seconds) / 60,
        "seconds_per_epoch": float(np.mean(seconds)),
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


_SPLITS = (("train", "training"), ("holdout", "validation"))


def _scores(system: System, prefix: str) -> dict[str, float] | None:
    metrics = [record["metrics"] | _last_training(record) for record in system.records]
    if f"{prefix}_f1" not in metrics[0]:
        return None
    return {name: 100 * float(np.mean([each[f"{prefix}_{name}"] for each in metrics])) for name in ("f1", "em")}


def _last_training(record: dict[str, Any]) -> dict[str, float]:
    """A run that was recovered after its last epoch has these only in that epoch's figures."""
    return {key: value for key, value in record["epochs"][-1].items() if key.startswith("training_")}


def _grouped(system: System, groups: NDArray, names: list[str]) -> dict[str, dict[str, float]]:
    columns = {name: system.per_question(name) for name in ("f1", "em")}
    return {
        str(group): {"questions": int(chosen.sum())}
        | {name: 100 * float(values[chosen].mean()) for name, values in columns.items()}
        for group in names
        if (chosen := groups == group).any()
    }


def _difference(system: System, baseline: System) -> dict[str, Any] | None:
    """None unless both answered the same questions."""
    if system is baseline or not system.questions or system.questions["id"] != baseline.questions.get("id"):
        return None
    found = {}
    for name in ("f1", "em"):
        differences = 100 * (system.per_question(name) - baseline.per_question(name))
        low, high = paired_bootstrap(differences, np.array(system.questions["article"]))
        found[name] = {"mean": float(differences.mean()), "low": low, "high": high}
    return found
