"""What AllenNLP's users already do works on our configs and models."""

import json
import re
import sys

import pytest
import torch
from allennlp.commands.train import train_model_from_file
from allennlp.common import Params
from allennlp.common.checks import ConfigurationError
from allennlp.common.testing import model_test_case
from allennlp.interpret.attackers import InputReduction
from allennlp.interpret.saliency_interpreters import IntegratedGradient, SimpleGradient, SmoothGradient
from allennlp.predictors import Predictor

from mc_plugins import InputError, Reader
from mc_plugins.locations import SAMPLE
from mc_plugins.training.configs import read_config
from mc_reader.datasets.splits import read_split
from tests import runs
from tests.runs import DEV

BRIEF = json.dumps(runs.SHORT | {"dataset_reader.max_instances": 16, "trainer.num_epochs": 1})
REQUEST = {"passage": DEV[0].passage, "question": DEV[0].question}


@pytest.fixture(autouse=True)
def _outside_the_clone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path[:])


@pytest.mark.parametrize("config", ["cnn_bidaf", "quick_cnn"])
def test_find_lr_plots_the_loss(config, allennlp, tmp_path):
    overrides = json.dumps(json.loads(BRIEF) | {"trainer.precision": "fp32", "data_loader.batch_size": 2})
    allennlp("find-lr", config, "-s", "search", "--num-batches", 11, "--end-lr", 0.1, "-o", overrides)
    assert (tmp_path / "search/lr-losses.png").read_bytes().startswith(b"\x89PNG")


def test_diff_names_the_weights_that_changed(trained, allennlp):
    weights = torch.load(trained("cnn_bidaf") / "best.th")
    changed = next(name for name, each in weights.items() if each.dim() > 1)
    torch.save(weights | {changed: weights[changed] + 1}, "changed.th")
    lines = allennlp("diff", trained("cnn_bidaf") / "model.tar.gz", "changed.th").splitlines()
    assert len(lines) == len(weights)
    assert [changed in line for line in lines if "distance" in line] == [True]


def test_count_instances_counts_the_training_questions(allennlp):
    questions = len(read_split(f"{SAMPLE / 'train.json'}#fit").examples)
    assert f"contains {questions} instances" in allennlp("count-instances", "cnn_bidaf")


def test_build_vocab_gives_a_vocabulary_that_training_takes(allennlp, tmp_path):
    vocabulary = json.loads(allennlp("build-vocab", "cnn_bidaf", "vocab.tar.gz").splitlines()[-1])
    run = runs.train("cnn_bidaf", tmp_path / "run", json.loads(BRIEF) | {"vocabulary": vocabulary})
    assert Reader.load(run).answer(**REQUEST)["answer"]


@pytest.mark.parametrize("config", ["cnn_bidaf", "quick_cnn"])
def test_model_test_case_trains_saves_and_loads(config, tmp_path):
    case = model_test_case.ModelTestCase()
    case.TEST_DIR = tmp_path
    case.set_up_model(config, SAMPLE / "dev.json")
    model, loaded = case.ensure_model_can_train_save_and_load(case.param_file, overrides=BRIEF)
    assert model is not loaded and model.calibration == loaded.calibration


@pytest.mark.parametrize("config", ["cnn_bidaf", "quick_cnn"])
@pytest.mark.parametrize("interpreter", [SimpleGradient, IntegratedGradient, SmoothGradient])
def test_saliency_gives_each_token_its_share(interpreter, config, trained):
    predictor = Predictor.from_path(trained(config) / "model.tar.gz")
    answer = predictor.predict_json(REQUEST)
    shares = interpreter(predictor).saliency_interpret_from_json(REQUEST)["instance_1"]
    (instance,) = predictor.json_to_labeled_instances(REQUEST)
    for key, name in (("grad_input_1", "question"), ("grad_input_2", "passage")):
        assert len(shares[key]) == len(instance[name].tokens)
        assert sum(shares[key]) == pytest.approx(1, abs=1e-4) and len(set(shares[key])) > 2
    assert instance["passage"].tokens[instance["span_start"].sequence_index].idx == answer["start"]
    assert predictor.predict_json(REQUEST) == answer


def test_the_docs_example_of_saliency_prints_the_passages_words(trained, capsys):
    (code,) = re.findall(r"```python\n(.*?)```", (runs.ROOT / "docs/allennlp.md").read_text("utf-8"), re.DOTALL)
    exec(code.replace("runs/cnn_bidaf", trained("cnn_bidaf").as_posix()), {})
    assert re.search(r"\(Ada, 0\.\d+\) \(Fenn, 0\.\d+\)", capsys.readouterr().out)


def test_input_reduction_is_refused_rather_than_wrong(trained):
    predictor = Predictor.from_path(trained("cnn_bidaf") / "model.tar.gz")
    with pytest.raises(ConfigurationError, match="cannot be changed or removed"):
        InputReduction(predictor).attack_from_json(REQUEST, "question", "grad_input_1")


def test_train_model_from_file_takes_a_config_that_imports_ours(tmp_path):
    (tmp_path / "own.jsonnet").write_text("(import 'training_configs/cnn_bidaf.jsonnet') { recipe+:: { lr: 0.002 } }")
    train_model_from_file("own.jsonnet", "run", overrides=BRIEF)
    config = json.loads((tmp_path / "run/config.json").read_text())
    assert config["trainer"]["optimizer"]["lr"] == 0.002
    assert config["train_data_path"] == f"{SAMPLE / 'train.json'}#fit"
    assert (tmp_path / "run/record.json.gz").is_file()


def test_a_users_own_copy_of_a_config_comes_before_ours(tmp_path):
    (tmp_path / "training_configs").mkdir()
    (tmp_path / "training_configs/cnn_bidaf.jsonnet").write_text("{own: true}")
    (tmp_path / "own.jsonnet").write_text("import 'training_configs/cnn_bidaf.jsonnet'")
    for name in ("own.jsonnet", "training_configs/cnn_bidaf.jsonnet"):
        assert Params.from_file(name).params == {"own": True}


def test_an_override_of_the_recipe_reaches_every_place_that_uses_it():
    config = read_config("transformer_qa", '{"recipe.model": "own/model", "trainer.num_epochs": 7}').params
    readers = config["dataset_reader"], config["validation_dataset_reader"]
    assert {config["model"]["model_name"], *(reader["word_pieces"] for reader in readers)} == {"own/model"}
    assert config["trainer"]["num_epochs"] == 7
    with pytest.raises(InputError, match=r"no recipe\.modle\. Its recipe has .*model"):
        read_config("transformer_qa", {"recipe.modle": "own/model"})


def test_a_plugins_file_registers_an_encoder_for_every_command(allennlp, tmp_path):
    (tmp_path / "listed_plugin.py").write_text(
        "from allennlp.modules import Seq2SeqEncoder\nfrom mc_plugins.modules.gate import Gate\n"
        "@Seq2SeqEncoder.register('listed')\nclass Listed(Gate): pass\n"
    )
    (tmp_path / ".allennlp_plugins").write_text("mc_plugins\nlisted_plugin\n")
    allennlp(
        "train", "cnn_bidaf", "-s", "run", "-o", json.dumps(json.loads(BRIEF) | {"model.modeling_layer": "listed"})
    )
    load = "from allennlp.predictors import Predictor; print(Predictor.from_path('run')._model.modeling_layer)"
    assert runs.python(load).startswith("Listed")
