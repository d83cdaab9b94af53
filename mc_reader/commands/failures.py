"""Turns a user's mistake into one message."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from mc_reader.errors import InputError


@contextmanager
def one_message(program: str, *more: type[Exception]) -> Iterator[None]:
    """With ALLENNLP_DEBUG set, the traceback is shown instead."""
    expected: tuple[type[Exception], ...] = (InputError, OSError, *more)
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        yield
        sys.stdout.flush()
    except BrokenPipeError:  # Whoever read the output, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except KeyboardInterrupt:
        sys.exit(130)
    except expected as error:
        if os.environ.get("ALLENNLP_DEBUG"):
            raise
        message = f"{error.filename}: {error.strerror}" if isinstance(error, OSError) and error.filename else str(error)
        sys.exit(f"{program}: error: {message.strip()}")
