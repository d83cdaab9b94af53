"""Every named config, from training to answers."""

import json
import math
import shutil

import pytest
import torch
from allennlp.commands.train import TrainModel
from allennlp.common.checks import ConfigurationError
from allennlp.predictors import Predictor

from benchmarks.inputs import em_and_f1, requests
from mc_plugins import Reader
from mc_plugins.analysis.search_space import SearchSpace
from mc_plugins.export.checked import export
from mc_plugins.locations import CONFIGS, SAMPLE
from tests import runs
from tests.runs import ALL_CONFIGS, CASES, DEV, TABLE

AWKWARD = [
    json.loads(line)
    for name in ("one_word_passage", "one_letter_words", "emoji_cjk", "markup_and_formula")
    for line in (CASES / "predict" / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
]
ASKED = [*requests(DEV[::25]), *AWKWARD, {"question": "Who " * 40, "passage": DEV[0].passage * 3}]


def assert_same(results, others):
    for result, other in zip(results, others, strict=True):
        assert (result["start"], result["end"]) == (other["start"], other["end"])
        assert result["score"] == pytest.approx(other["score"], abs=1e-4)


@pytest.mark.parametrize("config", ALL_CONFIGS)
def test_it_trains_and_answers_alike_alone_in_a_batch_and_exported(config, trained, tmp_path):
    folder = trained(config)
    assert {f"test_{name}" for name in ("em", "f1", "start_acc", "end_acc", "span_acc")} <= runs.metrics(folder).keys()
    predictor = Predictor.from_path(folder / "model.tar.gz")
    alone = [predictor.predict_json(request) for request in ASKED]
    for request, result in zip(ASKED, alone, strict=True):
        assert request["passage"][result["start"] : result["end"]] == result["answer"] == result["best_span_str"]
    assert_same(predictor.predict_batch_json(ASKED), alone)

    # One batch pads the shortest passage to many times its length.
    instances = [predictor._json_to_instance(request) for request in ASKED]
    for output, instance in zip(predictor._model.forward_on_instances(instances), instances, strict=True):
        single, length = predictor._model.forward_on_instance(instance), len(instance["passage"])
        assert output["best_span_str"] == single["best_span_str"]
        for name in ("span_start_logits", "span_end_logits"):
            assert output[name][:length] == pytest.approx(single[name][:length], abs=1e-3)

    scored = DEV[:21]
    predictor.reader.network.skimming = None  # A run scores the network alone.
    f1 = em_and_f1((result["answer"] for result in predictor.predict_batch_json(requests(scored))), scored)[1]
    assert f1 == pytest.approx(100 * runs.metrics(folder)["test_f1"])

    export(str(folder / "model.tar.gz"), tmp_path / "exported", data=f"{SAMPLE}/dev.json#holdout")
    assert_same(Reader.load(tmp_path / "exported").answer_batch(ASKED), alone)


def first_step(config, folder, overrides=None):
    run = TrainModel.from_params(runs.short_config(config, overrides), serialization_dir=str(folder), local_rank=0)
    return run, next(iter(run.trainer.data_loader))


@pytest.mark.parametrize("config", ALL_CONFIGS)
def test_it_makes_no_tensor_on_another_device_and_never_waits_for_its_own(config, tmp_path):
    """Tensors on the meta device have no values, so reading one fails, as does mixing one with a CPU tensor."""
    run, _ = first_step(config, tmp_path)
    run.trainer.data_loader.set_target_device(torch.device("meta"))
    model = run.model.to("meta")
    model(**next(iter(run.trainer.data_loader)))["loss"].backward()
    assert all(parameter.grad.is_meta for parameter in model.parameters() if parameter.requires_grad)


@pytest.mark.parametrize("config", ["cnn_lstm_bidaf", "self_attention", "quick_cnn", "fast_cnn"])
def test_bf16_gives_nearly_the_loss_and_gradients_of_fp32(config, tmp_path):
    steps = []
    for precision in ("fp32", "bf16"):
        torch.manual_seed(0)
        run, batch = first_step(config, tmp_path / precision, {"trainer.precision": precision})
        outputs, norm = run.trainer._step([batch, batch])
        steps.append((outputs[0]["loss"].item(), norm.item()))
    assert steps[0] != steps[1]
    assert steps[1] == pytest.approx(steps[0], rel=0.05)


OWN_ENCODER = """
import torch
from allennlp.modules import Seq2SeqEncoder

@Seq2SeqEncoder.register("own")
class Own(Seq2SeqEncoder):
    def __init__(self, input_dim: int, width: int):
        super().__init__()
        self.linear = torch.nn.Linear(input_dim, width)
    def get_input_dim(self): return self.linear.in_features
    def get_output_dim(self): return self.linear.out_features
    def forward(self, inputs, mask): return self.linear(inputs)
"""
QANET = {"hidden_dim": 12, "attention_projection_dim": 12, "feedforward_hidden_dim": 12, "num_blocks": 1}
QANET |= {"num_convs_per_block": 1, "conv_kernel_size": 3, "num_attention_heads": 2}


@pytest.mark.parametrize(
    "encoder",
    [
        {"type": "own", "width": 13},
        {"type": "lstm", "hidden_size": 7, "bidirectional": True},
        {"type": "gru", "hidden_size": 9},
        {"type": "pytorch_transformer", "num_layers": 1, "feedforward_hidden_dim": 8, "num_attention_heads": 2},
        {"type": "qanet_encoder", **QANET},
    ],
    ids=lambda encoder: encoder["type"],
)
def test_any_encoder_fits_both_slots_by_config_alone(encoder, allennlp, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "own_package.py").write_text(OWN_ENCODER)
    overrides = runs.SHORT | {"model.phrase_layer": encoder, "model.modeling_layer": encoder, "trainer.num_epochs": 1}
    allennlp("train", "cnn_bidaf", "-s", "run", "-o", json.dumps(overrides), "--include-package", "own_package")
    reader = Reader.load("run/model.tar.gz")
    assert type(reader.network.model.modeling_layer) is type(reader.network.model.phrase_layer)
    assert reader.answer(DEV[0].question, DEV[0].passage)["answer"]


def test_a_width_that_does_not_fit_names_the_slot(tmp_path):
    with pytest.raises(ConfigurationError, match="modeling_layer is set up for an input 5 wide, but gets one 800"):
        first_step("cnn_bidaf", tmp_path, {"model.modeling_layer": {"type": "lstm", "input_size": 5, "hidden_size": 4}})


def test_questions_share_the_phrase_layers_weights_but_not_its_statistics(trained):
    model = Reader.load(trained("cnn_bidaf")).network.model
    assert model.question_layer.weights[0] is model.phrase_layer.weights[0]
    assert not torch.equal(model.question_layer.norms[0].running_var, model.phrase_layer.norms[0].running_var)


def test_an_archive_needs_neither_vectors_nor_data(tmp_path, monkeypatch):
    inputs = shutil.copytree(SAMPLE, tmp_path / "inputs")
    (inputs / "vectors.txt").write_text("town 1 2 3\nunseen 4 5 6\n")
    monkeypatch.setenv("MC_DATA", str(inputs))
    monkeypatch.setenv("MC_VECTORS", str(inputs / "vectors.txt"))
    folder = runs.train("cnn_bidaf", tmp_path / "run", {f"{TABLE}.embedding_dim": 3})
    archive = (folder / "model.tar.gz").rename(tmp_path / "model.tar.gz")
    shutil.rmtree(inputs)
    shutil.rmtree(folder)
    network = Reader.load(archive).network
    assert network.encode(network.tokenizer(["Unseen"])).vectors[0, 0].tolist() == [4, 5, 6]


def test_the_papers_recipe_is_an_overlay(tmp_path):
    overlay = f"(import '{CONFIGS}/cnn_bidaf.jsonnet') + (import '{CONFIGS}/lib/paper_recipes.libsonnet').yan"
    (tmp_path / "paper.jsonnet").write_text(overlay)
    run, batch = first_step(str(tmp_path / "paper.jsonnet"), tmp_path / "run")
    assert run.trainer.optimizer.defaults["lr"] == 1e-4
    assert run.model.phrase_layer.dropout.rate == 0.2
    assert math.isfinite(run.trainer._step([batch])[1])


@pytest.mark.parametrize("config", ["gru_baseline", "self_attention"])
def test_yangs_recipe_has_none_of_our_own(config, tmp_path):
    overlay = f"(import '{CONFIGS}/{config}.jsonnet') + (import '{CONFIGS}/lib/paper_recipes.libsonnet').yang(50)"
    (tmp_path / "paper.jsonnet").write_text(overlay)
    run, batch = first_step(str(tmp_path / "paper.jsonnet"), tmp_path / "run")
    assert [group["lr"] for group in run.trainer.optimizer.param_groups] == [2e-3]
    assert run.trainer.data_loader.early_epochs == 0
    assert getattr(run.model.attention.attended_layer, "output_scale", 1) == 1
    assert math.isfinite(run.trainer._step([batch])[1])


def test_a_stock_embedder_goes_with_yangs_recipe_and_asks_for_its_indexer(tmp_path):
    stock = "{ model+: { text_field_embedder: { token_embedders: { tokens: { embedding_dim: 8 } } } } }"
    recipes = f"(import '{CONFIGS}/lib/paper_recipes.libsonnet')"
    config = tmp_path / "paper.jsonnet"
    config.write_text(f"(import '{CONFIGS}/gru_baseline.jsonnet') {stock} + {recipes}.yang(50)")
    with pytest.raises(ConfigurationError, match="needs the indexer 'single_id'"):
        first_step(str(config), tmp_path / "refused")
    indexers = {f"{part}dataset_reader.token_indexers.tokens": "single_id" for part in ("", "validation_")}
    run, batch = first_step(str(config), tmp_path / "run", indexers)
    assert run.model.text_field_embedder.get_output_dim() == 8
    assert math.isfinite(run.trainer._step([batch])[1])


@pytest.mark.parametrize("paper", ["yan", "yang"])
def test_each_ablation_is_a_model_of_its_own(paper, tmp_path):
    models = SearchSpace(f"{CONFIGS}/ablations/{paper}_changes.jsonnet").choices["model"]
    losses = set()
    for name, model in models.items():
        torch.manual_seed(0)
        run, batch = first_step(f"{CONFIGS}/ablations/{paper}.jsonnet", tmp_path / name, {"model": model})
        losses.add(run.trainer._step([batch])[0][0]["loss"].item())
    assert len(losses) == len(models) > 1


def test_evaluation_reads_every_window_as_prediction_does(trained, allennlp):
    windows = {f"validation_dataset_reader.{key}": value for key, value in (("window_size", 24), ("window_overlap", 5))}
    overrides = windows | {
        "validation_dataset_reader.lexical_weight": 0.5,
        "validation_dataset_reader.max_instances": None,
    }
    archive = trained("finetune") / "model.tar.gz"
    metrics = json.loads(
        allennlp("evaluate", archive, SAMPLE / "dev.json", "-o", json.dumps(overrides), "--batch-size", 5)
    )
    results = Predictor.from_path(archive, overrides=overrides).predict_batch_json(requests(DEV))
    expected = em_and_f1((result["answer"] for result in results), DEV)
    assert (100 * metrics["em"], 100 * metrics["f1"]) == pytest.approx(expected)
    assert expected[1] > 50


def test_squad_2_teaches_no_answer_and_is_scored_by_its_rule(tmp_path):
    data = str(CASES / "datasets" / "squad2_impossible.json")
    overrides = {"train_data_path": data, "test_data_path": data, "trainer.num_epochs": 25} | runs.RANDOM_VECTORS
    overrides["trainer.optimizer"] = {"type": "mc_adamw", "lr": 2e-3}  # It learns four questions by heart sooner.
    folder = runs.train("gru_baseline", tmp_path / "run", overrides)
    assert runs.metrics(folder)["test_f1"] == runs.metrics(folder)["test_span_acc"] == 1


def test_skipped_questions_stay_in_the_denominator(trained, allennlp, tmp_path):
    good = {"context": DEV[0].passage, "question": DEV[0].question, "answer": DEV[0].answers[0].text}
    lines = [good, good | {"answer": "nowhere"}, good | {"context": ""}, good | {"question": " ", "answer": ""}]
    (tmp_path / "data.jsonl").write_text("\n".join(map(json.dumps, lines)))
    assert json.loads(allennlp("evaluate", trained("finetune"), tmp_path / "data.jsonl"))["em"] == 0.25
