"""Changes made to an AllenNLP module, in memory, right after it is imported."""

import gc
import inspect
import logging
import os
import sys
import tarfile
from collections.abc import Callable
from functools import partial, wraps
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

from mc_plugins.compat import PACKAGES, carried, device, for_testing, for_torch, for_transformers, whole_files
from mc_plugins.compat.archives import check_type_name, make_safe
from mc_plugins.compat.overlay import overlay
from mc_plugins.compat.registry import ensure_registered


def _skip_importing_everything(plugins: ModuleType) -> None:
    """Stock start-up imports every submodule of both packages. `registry` finds the few that a config needs."""
    stock = plugins.import_module_and_submodules

    def import_other_plugins(name: str, **options: Any) -> None:
        if name not in PACKAGES:
            stock(name, **options)

    vars(plugins)["import_module_and_submodules"] = import_other_plugins


def _register_on_demand(registrable: ModuleType) -> None:
    """A name is looked up in two places: `from_params` checks it against the choices, then it is resolved."""
    base = registrable.Registrable
    resolve, from_params = base.resolve_class_name.__func__, base.from_params.__func__

    @wraps(resolve)
    def resolve_on_demand(cls: Any, name: str) -> Any:
        ensure_registered(cls, name)
        if name not in cls._registry[cls]:
            check_type_name(name)
        return resolve(cls, name)

    @wraps(from_params)
    def from_params_on_demand(cls: Any, params: Any, *args: Any, **extras: Any) -> Any:
        name = params if isinstance(params, str) else getattr(params, "params", {}).get("type")
        chooses = cls in base._registry or base in cls.__bases__
        if chooses and isinstance(name, str) and not args and not extras.get("constructor_to_call"):
            ensure_registered(cls, name)
        return from_params(cls, params, *args, **extras)

    base.resolve_class_name = classmethod(resolve_on_demand)
    base.from_params = classmethod(from_params_on_demand)


def _read_our_configs(params: ModuleType) -> None:
    """Every command, `train_model_from_file` and `ModelTestCase` read a config through this one method."""

    @wraps(params.Params.from_file.__func__)
    def from_file(cls: Any, params_file: Any, params_overrides: Any = "", ext_vars: dict | None = None) -> Any:
        from mc_plugins.training.configs import evaluate

        return cls(evaluate(params_file, params_overrides, ext_vars or {}))

    params.Params.from_file = classmethod(from_file)


def _find_lr_with_any_trainer(command: ModuleType) -> None:
    """The search takes its own steps, so it needs only the optimizer of a trainer that extends the stock one."""
    stock = command.find_learning_rate_model

    @wraps(stock)
    def find(params: Any, *args: Any, **options: Any) -> None:
        base, settings = command.GradientDescentTrainer, params.params.get("trainer", {})
        if "type" in settings and issubclass(command.Trainer.resolve_class_name(settings["type"])[0], base):
            known = inspect.signature(base.from_partial_objects).parameters
            params.params["trainer"] = {key: value for key, value in settings.items() if key in known}
        stock(params, *args, **options)

    vars(command)["find_learning_rate_model"] = find


def _safe_and_quick_archives(archival: ModuleType) -> None:
    """Deflating weights saves under a tenth of their size, and inflating them is a good part of every start-up."""
    make_safe(archival)
    vars(archival)["tarfile"] = overlay(tarfile, open=partial(tarfile.open, compresslevel=0))


def _worth_showing(record: logging.LogRecord) -> bool:
    if record.name == "allennlp.training.callbacks.console_logger":
        return True
    # A frozen vector table is written into the vocabulary's folder before the vocabulary is.
    return record.levelno >= logging.WARNING and not str(record.msg).startswith("vocabulary serialization directory")


def _keep_parameter_dump_off_the_terminal(common_logging: ModuleType) -> None:
    """Every training process copies its whole log to the terminal. It still does if a log level is asked for."""
    stock = common_logging.prepare_global_logging

    @wraps(stock)
    def prepare(*args: Any, **kwargs: Any) -> None:
        stock(*args, **kwargs)
        if not (os.environ.get("ALLENNLP_DEBUG") or os.environ.get("ALLENNLP_LOG_LEVEL")):
            for handler in logging.getLogger().handlers:
                if getattr(handler, "stream", None) is sys.stdout:
                    handler.addFilter(_worth_showing)

    vars(common_logging)["prepare_global_logging"] = prepare


def _end_the_workers_group(train: ModuleType) -> None:
    """A thread of gloo's that frees a tensor while Python shuts down aborts its worker, and the run gets no archive.

    The threads end only when nothing refers to their group any more.
    """
    stock = train._train_worker

    @wraps(stock)
    def work(*args: Any, **kwargs: Any) -> Any:
        import torch.distributed.nn  # Imported later, it would keep the group in its default arguments.

        had_group = torch.distributed.is_initialized()
        model = stock(*args, **kwargs)
        if torch.distributed.is_initialized() and not had_group:
            gc.collect()
            torch.distributed.destroy_process_group()
        return model

    vars(train)["_train_worker"] = work


def _let_the_loader_spawn(loader: ModuleType) -> None:
    """Python now refuses to pass a forking context's lock to a spawned worker. A spawning one's suits both."""
    vars(loader)["mp"] = overlay(loader.mp, RLock=loader.mp.get_context("spawn").RLock)


def _read_trees_anywhere(tree_bank: ModuleType) -> None:
    """NLTK opens only files below the folders on its data path. The user's file is there while it is read."""
    stock = tree_bank.BracketParseCorpusReader

    def reader(root: str, fileids: list[str]) -> SimpleNamespace:
        import nltk

        nltk.data.path.append(root := str(Path(root).absolute()))
        try:
            trees = list(stock(root=root, fileids=fileids).parsed_sents())
        finally:
            nltk.data.path.remove(root)
        return SimpleNamespace(parsed_sents=lambda: trees)

    vars(tree_bank)["BracketParseCorpusReader"] = reader


PATCHES: dict[str, list[Callable[[ModuleType], None]]] = {
    "allennlp.commands.diff": [for_torch.compare_integers],
    "allennlp.commands.find_learning_rate": [_find_lr_with_any_trainer],
    "allennlp.commands.train": [_end_the_workers_group, carried.store_while_training],
    "allennlp.common.cached_transformers": [for_transformers.load_as_before],
    "allennlp.common.file_utils": [for_torch.cache_tensors_readably],
    "allennlp.common.logging": [_keep_parameter_dump_off_the_terminal],
    "allennlp.common.params": [_read_our_configs],
    "allennlp.common.plugins": [_skip_importing_everything],
    "allennlp.common.registrable": [_register_on_demand],
    "allennlp.common.testing.model_test_case": [
        for_testing.compare_metadata_by_value,
        for_testing.keep_running_statistics,
    ],
    "allennlp.common.util": [for_torch.numbers_mean_cuda],
    "allennlp.data.data_loaders.data_collator": [for_transformers.name_the_masking_share],
    "allennlp.data.data_loaders.multiprocess_data_loader": [_let_the_loader_spawn],
    "allennlp.models.archival": [
        _safe_and_quick_archives,
        carried.read_while_loading,
        whole_files.keep_the_archive_until_the_next_is_whole,
    ],
    "allennlp.models.model": [for_transformers.skip_former_buffers],
    "allennlp.modules.transformer.transformer_module": [for_transformers.read_safetensors],
    "allennlp.training.checkpointer": [for_torch.resume_with_numpy_numbers],
    "allennlp.training.gradient_descent_trainer": [
        for_torch.clip_sparse_gradients,
        device.train_on_the_default_device,
        whole_files.copy_the_best_weights,
    ],
    "allennlp.training.learning_rate_schedulers.pytorch_lr_schedulers": [for_torch.drop_verbose],
    "allennlp_models.generation.models.bart": [for_transformers.decode_bart_with_a_cache_object],
    "allennlp_models.structured_prediction.dataset_readers.penn_tree_bank": [_read_trees_anywhere],
    "allennlp_models.structured_prediction.dataset_readers.srl": [for_transformers.split_words_for_srl],
}
