"""onnxruntime with its telemetry off. Import it from here.

Its official builds otherwise store a device id and report to their maker over the network. They read the variable once,
as they are imported.
"""

import os

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import onnxruntime

__all__ = ["onnxruntime"]
