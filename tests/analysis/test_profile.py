import json
import shutil

import pytest
import torch
from allennlp.models.archival import load_archive
from torch import nn

from mc_plugins.analysis import profiling
from mc_plugins.analysis.runs import read_record
from mc_plugins.analysis.slot_meter import metering
from mc_plugins.locations import SAMPLE
from tests import runs
from tests.runs import DEV


@pytest.fixture(autouse=True)
def _one_round(monkeypatch):
    monkeypatch.setattr(profiling, "_SHORTEST_TIMING", 1e-9)


class Stock(nn.Module):
    """Each of its slots has a fused kernel that hides its operations."""

    def __init__(self):
        super().__init__()
        self._phrase_layer = nn.LSTM(8, 16, batch_first=True)
        self._blocks = nn.ModuleList([nn.TransformerEncoderLayer(16, 2, 32, batch_first=True)])
        self._dropout = nn.Dropout()
        self.pointer = nn.Parameter(torch.ones(16, 2))

    @torch.no_grad()
    def forward(self, tokens):
        return self._blocks[0](self._dropout(self._phrase_layer(tokens)[0])) @ self.pointer


def test_operations_are_those_of_the_equations_even_in_fused_kernels():
    model = Stock().eval()
    costs = profiling.profile(model, lambda batch: model(torch.ones(len(batch), 10, 8)), DEV[:4], batch_size=2)
    multiplications = {
        "phrase_layer": 10 * 4 * 16 * (8 + 16),
        "blocks": 10 * (4 * 16 * 16 + 2 * 10 * 16 + 2 * 16 * 32),
        profiling.REST: 10 * 16 * 2,
    }
    multiplications[profiling.MODEL] = sum(multiplications.values())
    assert {name: cost["operations"] / 2 for name, cost in costs.items()} == multiplications
    assert costs[profiling.REST]["parameters"] == 32
    assert torch.backends.mkldnn.enabled and torch.backends.mha.get_fastpath_enabled()


def test_what_a_slot_spends_in_another_is_counted_once():
    shared = nn.Identity()
    model, ticks = nn.ModuleDict({"inner": shared, "outer": nn.Sequential(shared)}), []
    shared.forward = ticks.append
    with metering(model, ticks.__len__) as spent:
        for name in ("inner", "outer", "outer"):
            model[name](None)
    assert spent == {"inner": 1, "outer": 2}


def _answering_parameters(folder):
    named = load_archive(folder / "model.tar.gz").model.named_parameters()
    return sum(weights.numel() for name, weights in named if not name.startswith("distillation."))


def test_a_profile_adds_up_and_reaches_the_report_through_the_record(trained, allennlp, tmp_path, monkeypatch):
    folders = [shutil.copytree(trained(name), tmp_path / "runs" / name) for name in ("cnn_bidaf", "fast_cnn")]
    before = [read_record(folder / "record.json.gz") for folder in folders]
    printed = allennlp("profile", tmp_path / "runs", "--questions", 3, "--output", tmp_path / "profiles.json")
    assert printed.count("Whole model") == 2
    profiles = json.loads((tmp_path / "profiles.json").read_text()).values()
    for folder, record, profile in zip(folders, before, profiles, strict=True):
        assert read_record(folder / "record.json.gz") == record | {"profile": profile}
        slots, whole = profile["slots"], profile["model"]
        assert all(slots[name]["operations"] > 0 for name in ("phrase_layer", "attention", "modeling_layer"))
        assert sum(slot["parameters"] for slot in slots.values()) == whole["parameters"]
        assert whole["parameters"] == _answering_parameters(folder)
        seconds = sum(1 / slot["questions_per_second"] for slot in slots.values())
        assert seconds == pytest.approx(1 / whole["questions_per_second"])

    monkeypatch.setattr("mc_plugins.analysis.report._curves", lambda _: [])
    monkeypatch.setattr("mc_plugins.analysis.report.heat_map_sections", lambda *_: [])

    def speed_plots():
        allennlp("report", *(folder / "record.json.gz" for folder in folders), "--output", tmp_path / "out", "-f")
        return (tmp_path / "out/index.html").read_text().count("Dev F1 against answering speed")

    assert speed_plots() == 1
    allennlp("profile", folders[0], "--questions", 2)
    assert speed_plots() == 2


def test_a_baseline_is_profiled_by_the_slots_of_its_stock_model(allennlp, tmp_path):
    brief = {"dataset_reader.max_instances": 2, "validation_dataset_reader.max_instances": 2, "trainer.num_epochs": 1}
    allennlp("profile", runs.train("stock_bidaf", tmp_path / "run", brief), "--questions", 1)
    record = read_record(tmp_path / "run/record.json.gz")
    slots = record["profile"]["slots"]
    assert {"text_field_embedder", "phrase_layer", "matrix_attention", "modeling_layer"} < slots.keys()
    assert slots["modeling_layer"]["operations"] > slots["phrase_layer"]["operations"] > 0
    assert record["profile"]["model"]["parameters"] == record["parameters"]


def test_mistakes_are_named_and_nothing_is_overwritten(trained, allennlp, tmp_path):
    archive = shutil.copy(trained("cnn_bidaf") / "model.tar.gz", tmp_path / "mine.tar.gz")
    for arguments, cause in (
        ([tmp_path], "expected an archive"),
        ([archive], "give questions to ask as --data"),
        ([archive, "--questions", 0], "at least 1"),
        ([archive, "--data", SAMPLE / "dev.json", "--output", archive], "would overwrite it"),
    ):
        with pytest.raises(SystemExit, match=cause):
            allennlp("profile", *arguments)
