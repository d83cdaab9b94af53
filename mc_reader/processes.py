"""Helper processes that talk with their parent through pipes.

They are started as programs of their own: `multiprocessing` would either fork a process that has threads, or run the
user's script again.
"""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO

# tantivy starts threads for each index, and glibc would keep the memory that each of them has freed.
_LEAN = {"OPENBLAS_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "2"}


def start_module(name: str) -> subprocess.Popen[bytes]:
    """It leads a process group of its own, so Ctrl-C reaches only the parent, which must end it."""
    return subprocess.Popen(
        [sys.executable, "-P", "-m", name],  # -P keeps the current folder, which may be the documents', off the path.
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | _LEAN | {"PYTHONPATH": os.pathsep.join(sys.path)},
        process_group=0 if os.name == "posix" else None,
    )


@contextmanager
def pipes_to_parent() -> Iterator[tuple[IO[bytes], IO[bytes]]]:
    """In the helper: what comes in, and what goes out. The block ends quietly once the parent has gone."""
    with suppress(EOFError, BrokenPipeError), os.fdopen(os.dup(1), "wb") as outgoing:
        os.dup2(2, 1)  # What a library prints must not get into the pipe.
        yield sys.stdin.buffer, outgoing
