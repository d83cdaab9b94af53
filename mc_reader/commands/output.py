"""Where a command writes."""

import json
import os
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from mc_reader.atomic import STANDARD_OUTPUT, is_same_file, staged, status
from mc_reader.datasets.requests import Request
from mc_reader.datasets.splits import split_path
from mc_reader.errors import InputError
from mc_reader.files import STANDARD_INPUT, printable
from mc_reader.reading.streaming import answer_stream

_STANDARD_INPUT = 0


def check_not_an_input(output: str | Path | None, *inputs: str | Path) -> None:
    """An input may be "-" or `FILE#holdout`. With no `output`, it is the standard output that is checked."""
    for each in inputs:
        source = _STANDARD_INPUT if each == STANDARD_INPUT else split_path(str(each))[0]
        if is_same_file(output or STANDARD_OUTPUT, source):
            name = output or "standard output"
            raise InputError(f"{name}: this is an input of the command, and the output would overwrite it")


def check_can_write(*outputs: str | Path) -> None:
    """Before work that would be lost."""
    places = Counter(map(os.path.realpath, outputs))
    for output in outputs:
        place = Path(os.path.realpath(output))
        if places[str(place)] > 1:
            raise InputError(f"{output}: two outputs of the command would have this name")
        if place.is_dir():
            raise InputError(f"{output}: this is a folder; name a file")
        if not (status(output) or os.access(place.parent, os.W_OK)):
            raise InputError(f"{output}: its folder does not exist, or cannot be written to")


def progress(name: str, total: int, unit: str) -> Any:
    """A bar on a terminal, and nothing elsewhere."""
    from tqdm import tqdm

    return tqdm(desc=printable(name), total=total, unit=unit, leave=False, disable=None)


@contextmanager
def long_output(path: str | Path) -> Iterator[Path]:
    """`staged`, for results that take long. If they break off, those so far are kept under another name."""
    with staged(path) as draft:
        try:
            yield draft
        except (KeyboardInterrupt, InputError):
            if draft != (path := Path(path)) and draft.stat().st_size:
                kept = draft.replace(draft.with_name(f"{path.stem[:60]}.unfinished-{os.getpid()}{path.suffix}"))
                print(f"{path} is as it was. The results so far are in {kept}", file=sys.stderr)
            raise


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
    with ExitStack() as stack:
        file = output and stack.enter_context(stack.enter_context(long_output(output)).open("a", encoding="utf-8"))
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
            for stream in (file or sys.stdout, sys.stdout):
                stream.flush()
    if failures:
        raise InputError(f"{failures:,} of {count:,} requests were not answered")
