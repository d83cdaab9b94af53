"""onnxruntime inside a user's process."""

import os

from tests.runs import python

FORKING = """
import os, sys
from mc_plugins import Reader

reader = Reader.load(threads=2)
ask = lambda: reader.answer("Who built it?", "It was built by Ada Fenn.")["answer"]
ask()
if not os.fork():
    print(ask(), flush=True)
    del reader
    sys.exit()
print(ask(), os.wait()[1])
"""


def test_a_loaded_reader_survives_a_fork():
    assert python(FORKING, timeout=60).count("Ada Fenn") == 2


def test_answering_stores_no_device_id_for_telemetry(tmp_path):
    clean = {"PATH": os.environ["PATH"], "HOME": str(tmp_path)}
    assert python(FORKING, env=clean, timeout=60).endswith("Ada Fenn 0\n")
    assert not list(tmp_path.iterdir())
