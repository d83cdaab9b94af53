"""Archives from strangers."""

import io
import json
import pathlib
import socket
import sys
import tarfile
import tempfile

import numpy as np
import pytest
import torch
from allennlp.common.checks import ConfigurationError
from allennlp.models.archival import load_archive
from allennlp.modules import Seq2SeqEncoder

from mc_plugins import Reader
from mc_plugins.modules.gate import Gate
from tests.runs import ROOT, json_lines

STORED = ROOT / "fixtures" / "stored_models"


@pytest.fixture
def members(tmp_path, monkeypatch):
    (tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "scratch"))
    with tarfile.open(STORED / "archive-v1.tar.gz") as archive:
        yield {member.name: archive.extractfile(member).read() for member in archive if member.isfile()}
    assert not list((tmp_path / "scratch").glob("tmp*"))


def packed(folder, members, *special):
    with tarfile.open(folder / "model.tar.gz", "w:gz") as archive:
        for member in special:
            archive.addfile(member)
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return folder / "model.tar.gz"


def with_modeling_layer(members, layer):
    config = json.loads(members["config.json"])
    config["model"]["modeling_layer"] = layer
    return members | {"config.json": json.dumps(config).encode()}


def with_weights(members, **changes):
    torch.save(torch.load(io.BytesIO(members["weights.th"])) | changes, weights := io.BytesIO())
    return members | {"weights.th": weights.getvalue()}


@pytest.mark.parametrize("name", ["archive-v1.tar.gz", "exported-v1"])
def test_stored_models_still_give_their_answers(name, monkeypatch):
    # The stored scores are those of the exact span, to which the spans that overlap it do not add.
    monkeypatch.setattr("mc_reader.reading.window_spans.credit", lambda start, *_: np.ones(len(start)))
    reader = Reader.load(STORED / name)
    for stored in json_lines((STORED / "answers-v1.jsonl").read_text()):
        result = reader.answer(stored["question"], stored["passage"])
        assert result["answer"] == stored["answer"]
        assert result["score"] == pytest.approx(stored["score"], abs=1e-3)


def test_no_file_is_written_outside(members, tmp_path):
    for name in ("../../escaped", str(tmp_path / "escaped")):
        with pytest.raises(ConfigurationError, match="outside the archive's folder"):
            load_archive(packed(tmp_path, members | {name: b"x"}))
    link = tarfile.TarInfo("vocabulary")
    link.type, link.linkname = tarfile.SYMTYPE, str(tmp_path)
    with pytest.raises(ConfigurationError, match="is a link"):
        load_archive(packed(tmp_path, members, link))
    assert {path.name for path in tmp_path.iterdir()} == {"scratch", "model.tar.gz"}


def test_no_code_is_unpickled(members, tmp_path):
    class Touch:
        def __reduce__(self):
            return pathlib.Path.touch, (tmp_path / "touched",)

    with pytest.raises(ConfigurationError, match="nothing else is unpickled"):
        load_archive(packed(tmp_path, with_weights(members, extra=Touch())))
    assert not (tmp_path / "touched").exists()


@pytest.mark.parametrize("layer", [{"type": "named_by_file.Layer"}, "named_by_file.Layer"])
def test_no_module_is_imported(layer, members, tmp_path, monkeypatch):
    (tmp_path / "named_by_file.py").write_text("from mc_plugins.modules.gate import Gate as Layer")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(ConfigurationError, match="would import a module"):
        load_archive(packed(tmp_path, with_modeling_layer(members, layer)))
    assert "named_by_file" not in sys.modules


@pytest.mark.parametrize("loader", [{"type": "named_by_file.Loader"}, {"batch_sampler": "named_by_file.Sampler"}])
def test_evaluate_imports_no_module_for_its_loader(loader, members, tmp_path):
    config = json.loads(members["config.json"]) | {"validation_data_loader": loader}
    with pytest.raises(ConfigurationError, match="would import a module"):
        load_archive(packed(tmp_path, members | {"config.json": json.dumps(config).encode()}))


@Seq2SeqEncoder.register("fetching")
class Fetching(Gate):
    def __init__(self, input_dim: int, port: int):
        socket.create_connection(("127.0.0.1", port)).close()
        super().__init__(input_dim)


def test_nothing_is_fetched(members, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        for layer, reason in (
            (
                {"_pretrained": {"archive_file": f"http://127.0.0.1:{port}/model.tar.gz"}},
                "'_pretrained' reaches outside",
            ),
            ({"type": "gate", "source": f"http://127.0.0.1:{port}/"}, "would fetch"),
            ({"type": "fetching", "port": port}, "wants to download"),
        ):
            with pytest.raises(ConfigurationError, match=reason):
                load_archive(packed(tmp_path, with_modeling_layer(members, layer)))
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_the_config_is_not_evaluated(members, tmp_path):
    config = members["config.json"] + b" + {home: std.extVar('HOME')}"
    with pytest.raises(ConfigurationError, match="not plain JSON"):
        load_archive(packed(tmp_path, members | {"config.json": config}))


def test_a_cut_off_or_oversized_archive_is_refused(members, tmp_path):
    path = packed(tmp_path, members)
    content = path.read_bytes()
    for size in (0, 30, len(content) // 2, len(content) - 3):
        path.write_bytes(content[:size])
        with pytest.raises(ConfigurationError, match="cut off"):
            load_archive(path)
    huge = tarfile.TarInfo("weights.th")
    huge.size = 2**33 - 1
    with tarfile.open(path, "w:gz") as archive:
        archive.fileobj.write(huge.tobuf())
    with pytest.raises(ConfigurationError, match="unpacks to more than"):
        load_archive(path)


def test_a_later_format_is_refused(members, tmp_path):
    with pytest.raises(ConfigurationError, match="format version 2, which needs a newer"):
        load_archive(packed(tmp_path, with_weights(members, format_version=torch.tensor(2))))
