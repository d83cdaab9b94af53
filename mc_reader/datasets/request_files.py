"""The questions to answer in a file, be it JSON lines of requests or a data set."""

import json
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path

from mc_reader.datasets.dataset import read_dataset
from mc_reader.datasets.fields import field_name, why_unusable
from mc_reader.datasets.requests import Request, read_requests
from mc_reader.errors import InputError
from mc_reader.files import STANDARD_INPUT, file_error, naming, read_lines

_LINES_TO_LOOK_AT = 5
_NESTED = {"data", "paragraphs", "qas", "header", "annotations", "fields"}


def requests_in(path: str | Path) -> Iterator[Request | InputError]:
    """A fault of the whole file is raised at once. A pipe is taken to hold JSON lines."""
    if path == STANDARD_INPUT or Path(path).is_fifo() or Path(path).is_char_device() or _holds_requests(path):
        return (request for _, request in read_requests(path))
    return dataset_requests(path)


def dataset_requests(path: str | Path) -> Iterator[Request | InputError]:
    requests: list[Request | InputError] = []
    for example in read_dataset(path, labelled=False).examples:
        if cause := why_unusable(example.passage, example.question):
            requests.append(file_error(path, f"question {example.id!r}: {cause}").of_request(example.id))
        else:
            requests.append(Request(id=example.id, passage=example.passage, question=example.question))
    return iter(requests)


def _holds_requests(path: str | Path) -> bool:
    """Some early line, as the first may be faulty, is a whole flat object. An array's items may be so too."""
    with naming(path), closing(read_lines(path)) as lines:
        for number, (_, line) in enumerate(islice(lines, _LINES_TO_LOOK_AT)):
            if isinstance(line, InputError):
                continue
            if number == 0 and (line.startswith("[") or line == "{"):
                return False
            try:
                record = json.loads(line)
            except (ValueError, RecursionError):
                continue
            if isinstance(record, dict):
                return _NESTED.isdisjoint(map(field_name, record))
    return False
