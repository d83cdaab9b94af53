import pytest
import torch

from mc_plugins import Reader
from mc_plugins.compat.device import default_device
from mc_plugins.locations import SAMPLE
from tests import runs


@pytest.fixture
def unusable_card(monkeypatch):
    """torch counts a card, and any use of it fails."""
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    default_device.cache_clear()
    yield
    default_device.cache_clear()


def test_a_card_that_torch_cannot_use_leaves_every_command_on_the_cpu(unusable_card, tmp_path, allennlp):
    archive = runs.train("cnn_bidaf", tmp_path, {"trainer.num_epochs": 1}) / "model.tar.gz"
    assert "cannot use this machine's GPU" in (tmp_path / "out.log").read_text()
    assert "f1" in allennlp("evaluate", archive, SAMPLE / "dev.json")
    assert "prediction" in allennlp("predict", archive, SAMPLE / "requests.jsonl")
    assert Reader.load(archive).answer("Who came?", "Ada came.")["answer"]
