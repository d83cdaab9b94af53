"""`finetune` builds the network of whichever reader it starts from."""

import json
import shutil

import numpy as np
import pytest
import torch
from safetensors.numpy import load_file, save_file

from mc_plugins import InputError
from mc_plugins.export.checked import export
from mc_plugins.locations import SAMPLE
from mc_reader.locations import SHIPPED_READER
from tests import runs

UNCHANGED = {"trainer.optimizer.lr": 0, "trainer.num_epochs": 1, "dataset_reader.max_instances": 8}


def assert_starts_from(reader, folder, monkeypatch):
    monkeypatch.setenv("MC_READER", str(reader))
    weights = torch.load(runs.train("finetune", folder, UNCHANGED) / "best.th")
    stored = load_file(reader / "weights.safetensors")
    assert weights.keys() == stored.keys()
    assert all(np.array_equal(weights[name], array) for name, array in stored.items() if array.ndim)


def with_layers(folder, layers):
    shutil.copytree(SHIPPED_READER, folder)
    settings = json.loads((folder / "reader.json").read_text())
    settings.pop("layers", None)
    (folder / "reader.json").write_text(json.dumps(settings | ({"layers": layers} if layers else {})))
    return folder


@pytest.mark.parametrize("config", ["quick_cnn", "fast_cnn"])
def test_a_reader_of_any_shape(config, trained, tmp_path, monkeypatch):
    export(str(trained(config) / "model.tar.gz"), tmp_path / "reader", data=f"{SAMPLE}/dev.json#holdout")
    assert_starts_from(tmp_path / "reader", tmp_path / "run", monkeypatch)
    model = json.loads((tmp_path / "run/config.json").read_text())["model"]
    assert model["modeling_layer"]["encoders"][0]["dropout"] == model["dropout"] > 0


def test_a_reader_from_release_0_1_0_which_names_no_layers(tmp_path, monkeypatch):
    reader = with_layers(tmp_path / "reader", None)
    shapes = json.loads((runs.ROOT / "fixtures/stored_models/fast_cnn-0.1.0-shapes.json").read_text())
    chance = np.random.default_rng(0)
    weights = {name: np.array(chance.normal(size=shape) / 10, np.float32) for name, shape in shapes.items()}
    save_file(weights | {"format_version": np.array(1)}, reader / "weights.safetensors")
    assert_starts_from(reader, tmp_path / "run", monkeypatch)


@pytest.mark.parametrize("layer", ["this.Encoder", {"type": "chain", "encoders": [{"_pretrained": {"a": "b"}}]}])
def test_a_strangers_layers_reach_nothing_outside(layer, tmp_path, monkeypatch):
    monkeypatch.setenv("MC_READER", str(with_layers(tmp_path / "reader", {"phrase_layer": layer})))
    with pytest.raises(InputError, match="If you trust it"):
        runs.short_config("finetune")
