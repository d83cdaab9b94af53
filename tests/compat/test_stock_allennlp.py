import json
from statistics import fmean

import pytest
import torch
from allennlp.common import Params
from allennlp.common.checks import ConfigurationError
from allennlp.common.file_utils import cached_path
from allennlp.modules import Seq2SeqEncoder
from allennlp.training.learning_rate_schedulers import LearningRateScheduler
from allennlp.training.optimizers import Optimizer

from benchmarks.stock import CONFIG
from mc_plugins.locations import SAMPLE
from mc_reader.datasets.squad_scores import score_example
from tests.runs import DEV, json_lines, python


def test_stock_bidaf_trains_predicts_and_evaluates(allennlp, tmp_path, monkeypatch):
    import spacy

    spacy.blank("en").to_disk(tmp_path / "blank")
    monkeypatch.setenv("SPACY_FOLDER", str(tmp_path / "blank"))
    monkeypatch.setenv("TRAIN_FILE", str(SAMPLE / "dev.json"))
    allennlp("train", CONFIG, "-s", tmp_path / "run", "-o", '{"dataset_reader.max_instances": 12}')
    archive, requests, asked = tmp_path / "run/model.tar.gz", tmp_path / "requests.jsonl", DEV[:12]
    requests.write_text("".join(json.dumps({"question": e.question, "passage": e.passage}) + "\n" for e in asked))
    allennlp("predict", archive, requests, "--output-file", tmp_path / "out.jsonl")
    answers = [result["best_span_str"] for result in json_lines((tmp_path / "out.jsonl").read_text())]
    f1 = fmean(score_example(*pair, version_2=False)[1] for pair in zip(answers, asked, strict=True))
    assert json.loads(allennlp("evaluate", archive, SAMPLE / "dev.json"))["f1"] == pytest.approx(f1) and f1 > 0


def test_allennlp_imports_first_and_loads_no_library_that_it_does_not_need():
    loaded = python("import allennlp.commands, sys; print(*sys.modules)").split()
    assert "allennlp.commands.train" in loaded
    assert {"spacy", "transformers", "nltk", "cached_path", "sklearn", "allennlp_models", "wandb"}.isdisjoint(loaded)


def test_every_stock_module_imports():
    code = """
import importlib, pathlib, allennlp, allennlp_models
for package in (allennlp, allennlp_models):
    root = pathlib.Path(package.__file__).parent
    for file in root.rglob("*.py"):
        if b".register(" in file.read_bytes() and "checklist" not in str(file) and "testing" not in str(file):
            print(importlib.import_module(".".join(file.relative_to(root.parent).with_suffix("").parts)).__name__)
"""
    assert len(python(code).split()) > 200


def test_a_missing_library_is_named_when_it_is_used_and_is_missing_for_everyone_else():
    from allennlp.modules.vision.grid_embedder import ResnetBackbone

    with pytest.raises(ModuleNotFoundError, match="pip install torchvision"):
        ResnetBackbone()
    with pytest.raises(ModuleNotFoundError):
        import torchvision  # noqa: F401


def test_huggingface_adamw_and_reduce_on_plateau_still_work():
    weight = torch.nn.Parameter(torch.ones(1))
    optimizer = Optimizer.from_params(
        Params({"type": "huggingface_adamw", "lr": 0.1}), model_parameters=[("w", weight)]
    )
    weight.sum().backward()
    optimizer.step()
    assert weight.item() == pytest.approx(0.9)
    schedule = LearningRateScheduler.from_params(
        Params({"type": "reduce_on_plateau", "patience": 0}), optimizer=optimizer
    )
    for loss in (1.0, 2.0):
        schedule.step(loss)
    assert optimizer.param_groups[0]["lr"] == pytest.approx(0.01)


def test_pushing_to_the_hub_says_what_to_do_instead():
    from allennlp.common.push_to_hf import HfFolder

    with pytest.raises(OSError, match="hf upload"):
        HfFolder.get_token()


def test_cached_path_gives_a_local_file_back_and_still_reads_inside_archives(tmp_path):
    import shutil

    assert cached_path(SAMPLE / "dev.json") == str(SAMPLE / "dev.json")
    archive = shutil.make_archive(tmp_path / "sample", "zip", SAMPLE)
    inner = cached_path(f"{archive}!dev.json", cache_dir=tmp_path, extract_archive=True)
    assert (tmp_path / inner).read_bytes() == (SAMPLE / "dev.json").read_bytes()


def test_a_misspelt_name_gets_the_nearest_one():
    with pytest.raises(ConfigurationError, match="Did you mean 'qanet_encoder'"):
        Seq2SeqEncoder.from_params(Params({"type": "qanet_encodr"}))
