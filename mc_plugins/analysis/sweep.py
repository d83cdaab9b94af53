"""Searches over configs with Optuna. A point's value is its mean holdout F1 over the seeds; dev plays no part."""

import hashlib
import json
import re
from collections.abc import Callable
from contextvars import ContextVar
from pathlib import Path
from statistics import fmean
from typing import Any

from allennlp.common import Params
from allennlp.common.params import with_overrides
from allennlp.training.callbacks import TrainerCallback
from overrides import overrides

from mc_plugins.analysis.search_space import SearchSpace
from mc_plugins.errors import TrainingError
from mc_plugins.training.input_digests import check_unchanged, input_digests
from mc_plugins.training.launch import launch
from mc_plugins.training.locks import locked, names_in
from mc_plugins.training.run_folder import RunFolder
from mc_reader.atomic import replacing
from mc_reader.errors import InputError
from mc_reader.extras import needing

BEST_CONFIG, _STUDY = "best_config.json", "study.log"
_SEEDS = {"random_seed": 13370, "numpy_seed": 1337, "pytorch_seed": 133}
_after_epoch: ContextVar[Callable[[int, float], None] | None] = ContextVar("after_epoch", default=None)


@TrainerCallback.register("mc_pruning")
class Pruning(TrainerCallback):
    """Tells the sweep that started this run each epoch's holdout F1. A sweep adds it by itself."""

    @overrides(check_signature=False)
    def on_epoch(self, trainer: Any, metrics: dict[str, Any], epoch: int, **_: Any) -> None:
        if report := _after_epoch.get():
            report(epoch, metrics["validation_f1"])


class Sweep:
    """Its state is in `folder`, so the same call goes on where an earlier one stopped."""

    def __init__(self, config: Params, space: SearchSpace, folder: Path, seeds: int, packages: list[str]) -> None:
        with needing("research"):
            import optuna
        if "validation_data_path" not in config:
            raise InputError("a sweep compares runs on the holdout, and this config has none")
        self._optuna, self._space, self._folder, self._seeds, self._packages = optuna, space, folder, seeds, packages
        self._config = config.as_dict(quiet=True)
        self._configured({key: bounds["low"] for key, bounds in space.ranges.items()} | space.grid()[0])
        if names_in(folder) and not (folder / _STUDY).exists():
            raise InputError(f"{folder}: the folder is not empty, and not that of a sweep")

    def run(self, trials: int | None, seconds: float | None, prune: bool) -> None:
        """Without `trials`, the whole grid. No trial starts after `seconds`."""
        if trials is None and self._space.ranges:
            raise InputError("a space with a range has no grid: say how many --trials to sample")
        with locked(self._folder) as lock:
            self._open_study(lock)
            self._optimize(trials, seconds, prune)

    def _open_study(self, lock: Any) -> None:
        """Optuna's own lock is a symbolic link, for which Windows asks a privilege, and it outlives a killed sweep."""
        optuna, folder = self._optuna, self._folder
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        storage = optuna.storages.JournalStorage(optuna.storages.journal.JournalFileBackend(str(folder / _STUDY), lock))
        self.study = optuna.create_study(storage=storage, study_name="sweep", direction="maximize", load_if_exists=True)
        terms = {"config": self._config, "space": self._space.definition, "seeds": self._seeds}
        if self.study.user_attrs.get("terms", terms) != terms:
            raise InputError(f"{folder}: it holds a sweep with another config, space or number of seeds")
        digests = input_digests(self._config, folder)
        check_unchanged(self.study.user_attrs.get("digests", {}), digests, folder)
        self.study.set_user_attr("terms", terms)
        self.study.set_user_attr("digests", digests)

    def _optimize(self, trials: int | None, seconds: float | None, prune: bool) -> None:
        optuna, study = self._optuna, self.study
        state = optuna.trial.TrialState
        for trial in study.get_trials(states=[state.RUNNING]):
            study.tell(trial.number, state=state.FAIL)
        finished = [trial.params for trial in study.get_trials(states=[state.COMPLETE, state.PRUNED])]
        queued = [trial.system_attrs["fixed_params"] for trial in study.get_trials(states=[state.WAITING])]
        wanted = (
            self._space.grid() if trials is None else [trial.params for trial in study.get_trials(states=[state.FAIL])]
        )
        for point in wanted:
            if point not in finished + queued:
                study.enqueue_trial(point)
                queued.append(point)
        study.sampler = optuna.samplers.TPESampler(seed=len(study.trials))
        study.pruner = optuna.pruners.MedianPruner(n_startup_trials=2) if prune else optuna.pruners.NopPruner()
        count = len(queued) if trials is None else max(trials - len(finished), 0)
        study.optimize(self._objective, count, seconds, callbacks=[lambda *_: self._write_best()])

    def results(self) -> list[Any]:
        """The completed trials, best first."""
        return sorted(self.study.get_trials(states=[self._optuna.trial.TrialState.COMPLETE]), key=lambda t: -t.value)

    def _objective(self, trial: Any) -> float:
        self._space.suggest(trial)
        name = _name(trial.params)
        trial.set_user_attr("name", name)

        def report(epoch: int, f1: float) -> None:
            trial.report(f1, epoch)
            if epoch + 1 < self._configured(trial.params)["trainer"]["num_epochs"] and trial.should_prune():
                print("Pruned: it is behind the median of the earlier trials.")
                raise self._optuna.TrialPruned

        scores = []
        for seed in range(self._seeds):
            print(f"{name}, seed {seed}", flush=True)
            token = _after_epoch.set(None if seed else report)
            try:
                scores.append(self._train(trial.params, seed, self._folder / f"{name}-seed{seed}"))
            except TrainingError as error:
                print(f"Given up: {error}")
                raise self._optuna.TrialPruned from None
            finally:
                _after_epoch.reset(token)
        return fmean(scores)

    def _train(self, point: dict[str, Any], seed: int, folder: Path) -> float:
        if not RunFolder(folder).is_finished():
            config = self._configured(point)
            config |= {key: config.get(key, default) + seed for key, default in _SEEDS.items()}
            config["trainer"]["callbacks"] = [*config["trainer"].get("callbacks", []), {"type": "mc_pruning"}]
            launch(Params(config), folder, recover=folder.exists(), include_package=self._packages)
        return json.loads((folder / "metrics.json").read_text())["best_validation_f1"]

    def _configured(self, point: dict[str, Any]) -> dict[str, Any]:
        try:
            return with_overrides(self._config, self._space.overrides(point))
        except ValueError as error:
            raise InputError(f"the space does not fit the config: {error}") from None

    def _write_best(self) -> None:
        for best in self.results()[:1]:
            with replacing(self._folder / BEST_CONFIG) as file:
                file.write(json.dumps(self._configured(best.params), indent=2).encode())


def _name(point: dict[str, Any]) -> str:
    parts = (
        f"{key.rpartition('.')[2]}={f'{value:.3g}' if isinstance(value, float) else value}"
        for key, value in point.items()
    )
    digest = hashlib.sha256(json.dumps(point, sort_keys=True).encode()).hexdigest()[:4]
    return f"{re.sub(r'[^A-Za-z0-9_=.+-]', '', '+'.join(parts))[:120]}-{digest}"
