"""Jobs and readers that tests send to workers. Those import this module, so it imports nothing heavy."""

import os
import time
from types import SimpleNamespace

from mc_reader import Reader


def echo(reader, body):
    print("A library may print.")
    yield body()


def pid(reader, body):
    yield str(os.getpid()).encode()


def wait_for(go, reader, body, cpu_seconds=0.0):
    """Says that it runs by a file named for its process, beside `go`."""
    end = time.process_time() + cpu_seconds
    while time.process_time() < end:
        pass
    (go.parent / str(os.getpid())).touch()
    while not go.exists():
        time.sleep(0.01)
    yield str(os.getpriority(os.PRIO_PROCESS, 0)).encode()


def spin(reader, body):
    while True:
        pass


def grow(reader, body):
    _held = b"x" * 250_000_000
    time.sleep(60)


def crash(reader, body):
    os._exit(1)


class NoReader:
    network = SimpleNamespace(threads=1)

    def answer(self, question, passage):
        pass


class FailingReader(Reader):
    def answer_examples(self, examples, options=None):
        if any("fail" in example.question for example in examples):
            raise RuntimeError("a secret")
        return super().answer_examples(examples, options)
