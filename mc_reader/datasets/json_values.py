"""JSON and JSON Lines text to values, with the place of any fault."""

import json
import re
from collections.abc import Iterator

from mc_reader import limits
from mc_reader.errors import InputError

_DECODER = json.JSONDecoder()
_GAP = re.compile(r"[\s\ufeff]*")  # Files that were joined keep their byte order marks.
_CONTAINERS = (dict, list)


def json_values(text: str, first_line: int = 1) -> Iterator[tuple[str, object]]:
    """Each top-level value, with its place: one for JSON, one to a line for JSON Lines."""
    line, counted, end = first_line, 0, 0
    while (gap := _GAP.match(text, end)) and (start := gap.end()) < len(text):
        line += text.count("\n", counted, start)
        counted = start
        try:
            value, end = _DECODER.raw_decode(text, start)
            _check_nesting(value)
        except json.JSONDecodeError as error:
            fault_line = first_line + error.lineno - 1
            cause = "the text breaks off" if error.pos >= len(text.rstrip()) else error.msg.removesuffix(" at")
            within = f", in the record that starts on line {line}" if first_line < line < fault_line else ""
            raise InputError(f"line {fault_line}, column {error.colno}: not valid JSON ({cause}){within}") from None
        except RecursionError:
            raise InputError(f"line {line}: the nesting is over the limit of {limits.MAX_NESTING} levels") from None
        except ValueError:
            raise InputError(f"line {line}: a number has too many digits") from None
        yield f"line {line}", value


def _check_nesting(value: object) -> None:
    """The parser's own bound depends on the Python version and on its caller's depth; this one does not."""
    level = [value] if isinstance(value, _CONTAINERS) else []
    for _ in range(limits.MAX_NESTING):
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, _CONTAINERS)
        ]
        if not level:
            return
    raise RecursionError
