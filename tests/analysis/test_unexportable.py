"""A part that ONNX has no operator for."""

import pytest
import torch
from allennlp.modules import Seq2SeqEncoder

from mc_plugins import InputError, Reader
from mc_plugins.analysis.contract import check_contract
from mc_plugins.export.checked import export
from mc_plugins.modules.gate import Gate
from tests import runs


@Seq2SeqEncoder.register("fourier")
class Fourier(Gate):
    def forward(self, inputs, mask):
        return super().forward(torch.fft.fft(inputs).real, mask)


def test_the_contract_says_so_in_one_line_and_can_pass_it_for_training(capfd):
    with pytest.raises(AssertionError, match=r"^ONNX export: .*fft.*onnx=False$"):
        check_contract(Seq2SeqEncoder, "fourier")
    assert capfd.readouterr() == ("", "")
    check_contract(Seq2SeqEncoder, "fourier", onnx=False)


def test_it_trains_and_answers_and_its_export_fails_in_one_line(tmp_path, capfd):
    run = runs.train("cnn_bidaf", tmp_path / "run", {"model.modeling_layer": "fourier", "trainer.num_epochs": 1})
    assert Reader.load(run).answer("Who came?", "Ada came.")["answer"]
    capfd.readouterr()
    with pytest.raises(InputError, match=r"^.*cannot be exported to ONNX.*fft.*$"):
        export(str(run), tmp_path / "exported")
    assert capfd.readouterr() == ("", "")
    assert not (tmp_path / "exported").exists()
