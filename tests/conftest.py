import logging
import os
import signal
import sys

import pytest
import torch
from hypothesis import settings

from tests import runs

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.register_profile("fuzz", deadline=None, max_examples=20_000, database=None)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))

for name in [name for name in os.environ if name.startswith(("MC_", "ALLENNLP_"))]:
    del os.environ[name]
# The tests run side by side, offline, and on the CPU.
os.environ.update(OMP_NUM_THREADS="1", HF_HUB_OFFLINE="1", CUDA_VISIBLE_DEVICES="")
os.environ["ONEDNN_MAX_CPU_ISA"] = "AVX2"  # So that the precision "auto" is fp32 on every machine.
torch.set_num_threads(1)
# A shell's background job ignores SIGINT, and its children would inherit that. They do not inherit a handler.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    os.environ["ALLENNLP_CACHE_ROOT"] = str(tmp_path_factory.mktemp("cache"))
    os.environ["MC_READER_CACHE"] = str(tmp_path_factory.mktemp("reader-cache"))


@pytest.fixture(autouse=True)
def _fresh_process_state():
    torch.manual_seed(0)
    handlers, excepthook = logging.root.handlers[:], sys.excepthook
    yield
    logging.root.handlers[:], sys.excepthook = handlers, excepthook
    logging.root.setLevel(logging.WARNING)


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    """The folder of a short run of a named config."""
    folders = {}

    def folder(config):
        if config not in folders:
            folders[config] = runs.train(config, tmp_path_factory.mktemp(config) / "run")
        return folders[config]

    return folder


@pytest.fixture
def allennlp(monkeypatch, capsys):
    """Runs the command in this process. Gives what it printed; a failure raises `SystemExit` with its message."""
    from mc_plugins.commands.main import run

    return runs.in_process("allennlp", run, monkeypatch, capsys)


@pytest.fixture
def mc_reader(monkeypatch, capsys):
    from mc_reader.commands.main import run

    return runs.in_process("mc-reader", run, monkeypatch, capsys)
