"""Runs an ONNX graph."""

import os
from pathlib import Path
from threading import Lock
from typing import Any
from weakref import WeakSet

from numpy.typing import NDArray

from mc_reader.errors import InputError


class Graph:
    """Calls may run side by side, each on one thread. One that runs `alone` is spread over `threads`."""

    def __init__(self, path: Path, threads: int = 1) -> None:
        self._content, self._threads = path.read_bytes(), threads
        self._sessions: dict[int, Any] = {}
        self._lock = Lock()
        _graphs.add(self)
        session = self._session(threads)
        if threads == 1:  # No other session will be built.
            self._content = b""
        self._inputs = [node.name for node in session.get_inputs()]
        self._outputs = [node.name for node in session.get_outputs()]

    def __call__(self, arrays: dict[str, NDArray], alone: bool = False) -> dict[str, NDArray]:
        """Arrays that the graph has no use for are ignored."""
        session = self._session(self._threads if alone else 1)
        outputs = session.run(self._outputs, {name: arrays[name] for name in self._inputs})
        return dict(zip(self._outputs, outputs, strict=True))

    def _session(self, threads: int) -> Any:
        from mc_reader.onnx_runtime import onnxruntime

        with self._lock:
            if (session := self._sessions.get(threads)) is None:
                options = onnxruntime.SessionOptions()
                options.intra_op_num_threads = threads
                options.log_severity_level = 4
                options.enable_mem_pattern = False  # It plans for each shape, and shapes seldom repeat.
                options.add_session_config_entry("session.force_spinning_stop", "1")  # No busy wait between calls.
                session = onnxruntime.InferenceSession(self._content, options, ["CPUExecutionProvider"])
                self._sessions[threads] = session
            return session


def _stop_threads() -> None:
    """A forked process would wait for ever for a session's threads, which it does not have."""
    for graph in list(_graphs):
        if graph._threads > 1:
            graph._sessions.pop(graph._threads, None)


_graphs: WeakSet[Graph] = WeakSet()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_stop_threads)


def threads_to_use(asked: int | None) -> int:
    if asked is not None and asked < 1:
        raise InputError(f"threads must be at least 1, not {asked}")
    return asked or min(usable_cores(), 8)


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
