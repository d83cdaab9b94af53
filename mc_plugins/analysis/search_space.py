"""What a sweep varies: a Jsonnet object from config keys, as `-o` takes them, to their values."""

import json
from itertools import product
from typing import Any

from allennlp.common.params import evaluate_file

from mc_reader.errors import InputError


class SearchSpace:
    """A key has a list of values, `{choices: {name: value}}`, or a range `{low, high, log}`."""

    def __init__(self, path: str) -> None:
        try:
            self.definition = json.loads(evaluate_file(path))
        except RuntimeError as error:
            raise InputError(f"{path}: {error}") from None
        if not (isinstance(self.definition, dict) and self.definition):
            raise InputError(f"{path}: expected an object from config keys to their values")
        self.choices: dict[str, dict[str, Any]] = {}
        self.ranges: dict[str, dict[str, Any]] = {}
        for key, values in self.definition.items():
            if isinstance(values, list) and values:
                self.choices[key] = {json.dumps(value): value for value in values}
            elif isinstance(values, dict) and isinstance(values.get("choices"), dict) and values["choices"]:
                self.choices[key] = values["choices"]
            elif _is_range(values):
                self.ranges[key] = values
            else:
                raise InputError(f"{path}: '{key}' needs a list, {{choices: {{name: value}}}} or {{low, high, log}}")

    def grid(self) -> list[dict[str, str]]:
        return [dict(zip(self.choices, names, strict=True)) for names in product(*self.choices.values())]

    def suggest(self, trial: Any) -> None:
        for key, choices in self.choices.items():
            trial.suggest_categorical(key, list(choices))
        for key, bounds in self.ranges.items():
            whole = bounds.get("integer", False)
            (trial.suggest_int if whole else trial.suggest_float)(
                key, bounds["low"], bounds["high"], log=bool(bounds.get("log"))
            )

    def overrides(self, point: dict[str, Any]) -> dict[str, Any]:
        return {key: self.choices[key][value] if key in self.choices else value for key, value in point.items()}


def _is_range(values: Any) -> bool:
    return (
        isinstance(values, dict)
        and values.keys() <= {"low", "high", "log", "integer"}
        and all(isinstance(values.get(bound), int | float) for bound in ("low", "high"))
        and values["low"] < values["high"]
        and (values["low"] > 0 or not values.get("log"))
    )
