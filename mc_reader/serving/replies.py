"""What every reply is made of: JSON, and for a fault a status and a message."""

import json
import logging

from mc_reader.errors import InputError


class RefusedError(InputError):
    """A fault with a status of its own. Any other `InputError` has 422."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status

    def __reduce__(self) -> tuple[type, tuple[str, int]]:
        return RefusedError, (str(self), self.status)


def as_refusal(error: Exception) -> RefusedError:
    """An unforeseen error is logged. Its text may quote documents or paths, so the client is not told it."""
    if isinstance(error, InputError):
        return error if isinstance(error, RefusedError) else RefusedError(str(error), 422)
    logging.getLogger(__name__).error("A request failed", exc_info=error)
    return RefusedError("the server failed on this request; its log has the cause", 500)


def json_bytes(value: object) -> bytes:
    """A file's name may hold lone surrogates, for which Python's escape is also JSON's."""
    return json.dumps(value, ensure_ascii=False).encode(errors="backslashreplace")
