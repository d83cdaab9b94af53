"""Sorts runs into those that can be compared with one another."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from mc_plugins.analysis.dev_sets import DevSet
from mc_plugins.analysis.runs import System
from mc_reader.errors import InputError


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """Runs that were scored on the same questions. The first is the baseline."""

    title: str
    dev_set: DevSet | None
    systems: list[System]


def comparisons(systems: Sequence[System], baselines: Sequence[str] = ()) -> list[Comparison]:
    """Each of `baselines` is a run's name or path, and goes first among the runs on its dev set."""
    chosen = [_named(systems, name) for name in baselines]
    found, counts = [], Counter[str]()
    for dev_set in dict.fromkeys(system.dev_set for system in systems):
        members = [system for system in systems if system.dev_set is dev_set]
        if len(first := [system.name for system in members if system in chosen]) > 1:
            raise InputError(f"--baseline: {first[0]} and {first[1]} were scored on one dev set, so choose one of them")
        title = f"{dev_set.name}, {len(dev_set.gold_words):,} questions" if dev_set else "Not scored on a dev set"
        counts[title] += 1
        title += f" ({counts[title]})" if counts[title] > 1 else ""
        members.sort(key=lambda system: system not in chosen)
        found.append(Comparison(title=title, dev_set=dev_set, systems=members))
    return found


def _named(systems: Sequence[System], name: str) -> System:
    path = Path(name).resolve()
    named = [system for system in systems if system.name == name] or [
        system for system in systems if any(path in (file.resolve(), file.parent.resolve()) for file in system.files)
    ]
    if len(named) != 1:
        raise InputError(f"--baseline: {name} is not one of the runs, which are {', '.join(s.name for s in systems)}")
    return named[0]
