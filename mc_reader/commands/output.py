"""Where a command writes."""

import json
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from mc_reader.datasets.requests import Request
from mc_reader.errors import InputError
from mc_reader.reading.streaming import answer_stream


def check_not_an_input(output: str | None, *inputs: str) -> None:
    if output and Path(output).exists() and any(Path(each).exists() and Path(output).samefile(each) for each in inputs):
        raise InputError(f"{output}: this is an input of the command, and the output would overwrite it")


def check_is_free(folder: Path, force: bool) -> None:
    if folder.is_file():
        raise InputError(f"{folder}: this is a file, not a folder")
    if not force and folder.exists() and any(folder.iterdir()):
        raise InputError(f"{folder}: the folder is not empty. Add --force to write into it.")


def json_line(value: Any) -> str:
    return json.dumps(value) + "\n"


def write_answers(
    answer: Callable[[list[Request]], Sequence[Any]],
    requests: Iterable[Request | InputError],
    output: str | None,
    show: Callable[[int, Request | InputError, str], str] | None,
    batch_size: int | None = None,
) -> None:
    """Writes a line for each request to `output`, and prints `show(index, request, line)`."""
    count = failures = 0
    with Path(output).open("w", encoding="utf-8") if output else nullcontext() as file:
        for batch in answer_stream(answer, requests, batch_size or 2048):
            for request, result in batch:
                line = json_line(result)
                if file:
                    file.write(line)
                if show:
                    sys.stdout.write(show(count, request, line))
                if isinstance(request, InputError):
                    print(f"error: {request}", file=sys.stderr)
                    failures += 1
                count += 1
            sys.stdout.flush()
    if failures:
        raise InputError(f"{failures:,} of {count:,} requests were not answered")
