"""Times whole commands."""

import os
import platform
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

BIN = Path(sys.executable).parent
# A child's peak memory starts from its parent's size, so a small process starts the one that is measured.
_MEASURE = """
import os, sys, time
began = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
open(sys.argv[1], "w").write(f"{time.perf_counter() - began} {usage.ru_maxrss}")
sys.exit(os.waitstatus_to_exitcode(status))
"""


class Timed(NamedTuple):
    began: float
    seconds: float
    megabytes: float
    output: str


def timed(*command: object, **environment: object) -> Timed:
    variables = os.environ | {name: str(value) for name, value in environment.items()}
    with tempfile.NamedTemporaryFile("r") as figures:
        began = time.time()
        wrapped = [sys.executable, "-S", "-c", _MEASURE, figures.name, *map(str, command)]
        done = subprocess.run(wrapped, env=variables, capture_output=True, text=True, check=False)
        if done.returncode:
            raise SystemExit(f"{' '.join(map(str, command))} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
        seconds, kilobytes = map(float, figures.read().split())
    return Timed(began, seconds, kilobytes / 1024, done.stdout)


def print_header(*columns: str) -> None:
    print(f"\n{len(os.sched_getaffinity(0))} cores of {_processor()}, Python {platform.python_version()}\n")
    print_row(*columns)
    print_row(*["---"] * len(columns))


def print_row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def _processor() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    facts = {key.strip(): value.strip() for key, _, value in (line.partition(":") for line in lines)}
    extensions = [flag for flag in ("avx2", "avx512f", "avx512_vnni") if flag in facts.get("flags", "").split()]
    return f"{facts.get('model name', platform.machine())} ({', '.join(extensions)})"
