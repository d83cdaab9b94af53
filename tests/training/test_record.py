import inspect

import pytest

from mc_plugins.models.bidaf import Bidaf
from mc_plugins.models.slots import LAYER_SLOTS
from mc_plugins.training.record import _without_folders


@pytest.mark.parametrize(
    "folder", ["/home/ada/data/", "C:\\Users\\ada\\data\\", "c:/Users/ada/", "\\\\server\\ada\\data\\"]
)
def test_a_record_names_no_folder_of_any_system(folder):
    config = {"train_data_path": [{"path": f"{folder}train.json#fit"}], "files": {"vectors": f"{folder}glove.txt"}}
    assert _without_folders(config) == {
        "train_data_path": [{"path": "train.json#fit"}],
        "files": {"vectors": "glove.txt"},
    }


@pytest.mark.parametrize(
    "setting", ["deepset/tinyroberta-squad2", "\\.bias$", "\\w+\\.weight", "x,y,x*y", "+f1", "a:b"]
)
def test_a_record_keeps_settings_that_are_no_paths(setting):
    assert _without_folders({"key": setting}) == {"key": setting}


def test_the_list_of_slots_has_every_part_that_follows_the_models_embedder():
    others = {
        "vocab",
        "text_field_embedder",
        "dropout",
        "pretrained_file",
        "initializer",
        "regularizer",
        "distillation",
        "skimmer",  # Fine-tuning drops it.
    }
    assert set(LAYER_SLOTS) == inspect.signature(Bidaf).parameters.keys() - others
