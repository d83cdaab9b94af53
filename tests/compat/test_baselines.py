"""allennlp-models' networks, and a transformer under ours, on our data and scorer."""

import gzip
import json
import shutil

import pytest
import torch
from allennlp.common import cached_transformers
from allennlp.common.checks import ConfigurationError
from allennlp.models.archival import load_archive

from mc_plugins import Reader
from mc_plugins.predictors.archive_network import ArchiveNetwork
from mc_reader.datasets.squad_scores import score_example
from tests import runs
from tests.runs import DEV
from tests.teachers import write_teacher

BRIEF = {"dataset_reader.max_instances": 8, "validation_dataset_reader.max_instances": 6, "trainer.num_epochs": 1}
SMALL = {
    "stock_qanet": {"model.network.modeling_layer.num_blocks": 1},
    "transformer_bidaf": {
        f"{part}.transformer.max_length": 40
        for part in (
            "dataset_reader.token_indexers",
            "validation_dataset_reader.token_indexers",
            "model.text_field_embedder.token_embedders",
        )
    },
}


@pytest.fixture(scope="module")
def baseline(tmp_path_factory):
    """A run's folder. The transformer that it started from is gone."""
    folders = {}

    def folder(config, family=None):
        if (config, family) not in folders:
            place = tmp_path_factory.mktemp(config)
            named = {"recipe.model": str(write_teacher(place / "model", family, 510, "Model"))} if family else {}
            folders[config, family] = runs.train(config, place / "run", BRIEF | SMALL.get(config, {}) | named)
            shutil.rmtree(place / "model", ignore_errors=True)
            cached_transformers._clear_caches()
        return folders[config, family]

    return folder


@pytest.mark.parametrize(
    "config, family",
    [("stock_bidaf", None), ("stock_qanet", None), ("transformer_qa", "Roberta"), ("transformer_bidaf", "Bert")],
)
def test_its_record_has_the_answers_that_its_archive_gives_with_nothing_else_at_hand(config, family, baseline):
    folder = baseline(config, family)
    questions = json.loads(gzip.decompress((folder / "record.json.gz").read_bytes()))["questions"]
    results = Reader.load(folder / "model.tar.gz").answer_examples(DEV[:6])
    assert questions["id"] == [example.id for example in DEV[:6]]
    assert list(zip(questions["start"], questions["end"], strict=True)) == [(r["start"], r["end"]) for r in results]
    scores = [score_example(r["answer"], example, False)[1] for r, example in zip(results, DEV, strict=False)]
    assert questions["f1"] == pytest.approx(scores, abs=1e-4)
    assert all(result["answer"] == result["answer"].strip() != "" for result in results)


def test_one_report_compares_a_baseline_with_our_model(baseline, allennlp, tmp_path):
    ours = runs.train("cnn_bidaf", tmp_path / "cnn_bidaf", BRIEF)
    stock = shutil.copytree(baseline("stock_bidaf"), tmp_path / "stock_bidaf")
    allennlp("report", ours, stock, "--output", tmp_path / "report")
    systems = json.loads((tmp_path / "report/figures.json").read_text())
    assert [system["name"] for system in systems] == ["cnn_bidaf", "stock_bidaf"]
    assert systems[1]["dev"]["f1"] == pytest.approx(100 * runs.metrics(stock)["test_f1"], abs=0.01)


@pytest.mark.parametrize("family", ["Roberta", "Bert"])
def test_transformer_qa_reads_what_its_own_tokenizer_would_give_it(family, baseline):
    network = ArchiveNetwork.load(baseline("transformer_qa", family))
    model, stock = network.model, network.model.network
    questions, passages = ["Who?", DEV[0].question], [DEV[0].passage, "Ada built it."]
    asked, read = (network.tensors(network.tokenizer(texts)) for texts in (questions, passages))
    start, _ = model.span_scores(model.encode_passage(read), asked)
    for row, pair in enumerate(zip(questions, passages, strict=True)):
        inputs = model._template.tokenizer(*pair, return_tensors="pt")
        states = stock._text_field_embedder.token_embedder_tokens.transformer_model(**inputs).last_hidden_state
        logits = stock._linear_layer(states)[0, :, 0]
        expected = logits[[owner == 1 for owner in inputs.sequence_ids()]] - logits[0]
        assert torch.allclose(start[row, : len(expected)], expected, atol=1e-4)


def test_transformer_qa_reads_a_long_text_and_refuses_windows_that_it_cannot_hold(baseline):
    folder, passage = baseline("transformer_qa", "Bert"), " ".join(dict.fromkeys(e.passage for e in DEV[:60]))
    result = Reader.load(folder).answer("Who " * 130, passage, always_answer=True)
    assert result["answer"] and result["answer"] == passage[result["start"] : result["end"]]
    network = ArchiveNetwork.load(folder)
    too_long, question = network.tokenizer([passage, "Who?"])
    with pytest.raises(ConfigurationError, match="Lower the dataset readers' window_size"):
        network.score(network.encode([too_long]), [0], [question])


@pytest.mark.parametrize(
    "file, setting",
    [
        ("model-*/config.json", {"_attn_implementation_internal": "someone/kernel"}),
        ("tokenizer-*/tokenizer_config.json", {"vocab_file": "../../words.txt"}),
    ],
)
def test_a_carried_transformer_may_name_nothing_outside_the_archive(file, setting, baseline, tmp_path):
    folder = shutil.copytree(baseline("transformer_qa", "Roberta"), tmp_path / "run")
    (path,) = (folder / "vocabulary/.transformers").glob(file)
    path.write_text(json.dumps(json.loads(path.read_text()) | setting))
    with pytest.raises(ConfigurationError, match="reaches outside the archive"):
        load_archive(folder)


def test_a_carried_transformer_brings_no_code(baseline, tmp_path, monkeypatch):
    monkeypatch.setattr("builtins.input", lambda _: "y")
    folder = shutil.copytree(baseline("transformer_qa", "Roberta"), tmp_path / "run")
    (path,) = (folder / "vocabulary/.transformers").glob("model-*/config.json")
    path.with_name("own.py").write_text(f"open({str(tmp_path / 'touched')!r}, 'w')")
    path.write_text(json.dumps({"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}))
    with pytest.raises(ConfigurationError, match="custom code"):
        load_archive(folder)
    assert not (tmp_path / "touched").exists()


def test_an_archive_that_carries_no_transformer_downloads_none(baseline, tmp_path):
    folder = shutil.copytree(baseline("transformer_qa", "Roberta"), tmp_path / "run")
    with pytest.raises(ConfigurationError, match=r"wants to download 'someone/model'.*MC_TRUST_ARCHIVES"):
        load_archive(folder, overrides={"model.model_name": "someone/model"})
