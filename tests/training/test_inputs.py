import hashlib
import shutil
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from mc_plugins.locations import SAMPLE
from mc_plugins.training import downloads
from mc_plugins.training.configs import read_config
from mc_plugins.training.inputs import sample_notice
from mc_reader.errors import InputError


def inputs(overrides="", name="cnn_bidaf"):
    config = read_config(name, overrides).as_dict(quiet=True)
    vectors = config["model"]["text_field_embedder"]["token_embedders"]["tokens"]["pretrained_file"]
    paths = [config.get(f"{split}_data_path") for split in ("train", "validation", "test")]
    return *(path and Path(path).name for path in paths), vectors, sample_notice(config)


@pytest.fixture
def site(tmp_path, monkeypatch):
    """A local server in the place of both makers' sites."""
    folder = tmp_path / "site"
    folder.mkdir()
    sums = {}
    for split in ("train", "dev"):
        file = shutil.copy(SAMPLE / f"{split}.json", folder / f"{split}-v1.1.json")
        sums[file.name] = hashlib.sha256(file.read_bytes()).hexdigest()
    with zipfile.ZipFile(folder / "glove.zip", "w") as archive:
        for width in (50, 100, 200, 300):
            archive.writestr(f"glove.6B.{width}d.txt", "town" + " 0.5" * width)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(downloads, "SQUAD_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setattr(downloads, "GLOVE_URL", f"{downloads.SQUAD_URL}/glove.zip")
        monkeypatch.setattr(downloads, "SQUAD_SHA256", sums)
        monkeypatch.setenv("ALLENNLP_CACHE_ROOT", str(tmp_path / "cache"))
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        yield folder
        server.shutdown()


def test_without_settings_the_sample_is_used_and_announced():
    *paths, _, notice = inputs()
    assert paths == ["train.json#fit", "train.json#holdout", "dev.json"]
    assert "bundled sample and seeded random word vectors" in notice


def test_squad_and_glove_are_downloaded_once(site, monkeypatch):
    monkeypatch.setenv("MC_DATA", "squad-v1.1")
    *paths, vectors, notice = first = inputs()
    assert paths == ["train-v1.1.json#fit", "train-v1.1.json#holdout", "dev-v1.1.json"]
    assert len(Path(vectors).read_text().split()) == 101 and not notice
    shutil.rmtree(site)
    assert inputs() == first
    assert inputs(name="self_attention_glove300")[3].endswith("300d.txt")


def test_a_changed_download_is_refused_and_not_kept(site, monkeypatch, tmp_path):
    monkeypatch.setenv("MC_DATA", "squad-v1.1")
    (site / "train-v1.1.json").write_text("{}")
    with pytest.raises(InputError, match="checksum"):
        inputs()
    assert not list((tmp_path / "cache").rglob("*.json"))


@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_bytes(path.read_bytes()[:200])])
def test_real_data_never_gets_random_vectors(site, damage):
    damage(site / "glove.zip")
    with pytest.raises(InputError, match="Set MC_VECTORS"):
        inputs({"train_data_path": "mine.json"})


def test_a_named_training_file_gets_nothing_of_the_sample(site):
    assert inputs({"train_data_path": "mine.json"})[:3] == ("mine.json", None, None)
    assert inputs({"train_data_path": "mine.json#fit"})[:3] == ("mine.json#fit", "mine.json#holdout", None)


def test_a_folder_needs_one_training_file_and_at_most_one_dev_file(site, monkeypatch):
    monkeypatch.setenv("MC_DATA", str(site))
    (site / "Dev-2.json").touch()
    with pytest.raises(InputError, match=r"found train-v1\.1\.json, Dev-2\.json, dev-v1\.1\.json"):
        inputs()
    for name in ("Dev-2.json", "dev-v1.1.json"):
        (site / name).unlink()
    assert inputs()[:3] == ("train-v1.1.json#fit", "train-v1.1.json#holdout", None)
