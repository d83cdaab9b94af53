"""Where a command writes."""

import json
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from mc_plugins.errors import InputError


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


def report_failures(results: Iterable[dict[str, Any]]) -> int:
    messages = [result["error"] for result in results if "error" in result]
    for message in messages:
        print(f"error: {message}", file=sys.stderr)
    return len(messages)
