import re

import huggingface_hub
import pytest

from mc_reader import hub
from mc_reader.errors import InputError
from tests.runs import ROOT

PINNED = "deepset/tinyroberta-squad2"


@pytest.mark.parametrize(
    ("source", "model", "revision"),
    [(PINNED, PINNED, hub.PINS[PINNED]), (f"{PINNED}@main", PINNED, "main"), ("some/other", "some/other", None)],
)
def test_files_and_folders_come_from_the_pinned_or_named_revision(source, model, revision, tmp_path, monkeypatch):
    asked = set()

    def download(model, *_, revision, **__):
        asked.add((model, revision))
        return tmp_path

    for function in ("hf_hub_download", "snapshot_download"):
        monkeypatch.setattr(huggingface_hub, function, download)
    assert hub.fetch(source) == hub.fetch(source, "config.json") == tmp_path
    assert asked == {(model, revision)}


def test_every_hub_model_of_the_configs_is_pinned():
    text = "".join(path.read_text() for path in (ROOT / "training_configs").rglob("*sonnet"))
    named = set(re.findall(r"(?<!import )'([\w-]+/[\w.-]+)'", text))
    assert PINNED in named and named <= hub.PINS.keys()


def test_a_model_that_cannot_be_fetched_is_named():
    with pytest.raises(InputError, match="'some/other' is not a folder, and it cannot be fetched"):
        hub.fetch("some/other")
