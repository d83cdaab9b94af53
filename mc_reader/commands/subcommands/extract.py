"""`mc-reader extract`."""

import argparse
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from typing import Any

from mc_reader.atomic import STANDARD_OUTPUT, is_same_file
from mc_reader.commands.asking import add_asking_arguments, asking_options, load_reader
from mc_reader.commands.output import check_can_write, check_not_an_input, long_output, progress
from mc_reader.datasets.records import records_in
from mc_reader.datasets.sheet_layout import ERROR, FILE, fields_in, parse_fields
from mc_reader.errors import InputError
from mc_reader.files import printable, read_bytes


def add_to(commands: argparse._SubParsersAction) -> None:
    parser = commands.add_parser("extract", help="ask every document the same questions, and write a row for each")
    add_asking_arguments(parser)
    parser.add_argument("paths", nargs="+", metavar="PATH", help="documents, or folders of them")
    parser.add_argument(
        "--field", action="append", required=True, metavar="NAME=QUESTION", help="a column; give it once for each"
    )
    parser.add_argument("--output", metavar="FILE", help="a .csv, .tsv, .xlsx or .jsonl file (default: print CSV)")
    parser.set_defaults(run=_extract)


def _extract(args: argparse.Namespace) -> None:
    from mc_reader.documents.folders import list_files
    from mc_reader.extracting.rows import rows_of
    from mc_reader.extracting.writers import write_csv, writer_for

    fields, options = parse_fields(args.field), asking_options(args)
    write = writer_for(args.output) if args.output else partial(write_csv, mark=False)
    check_can_write(*filter(None, [args.output]))
    check_not_an_input(args.output, *args.paths)
    listing = list_files(args.paths)
    files = [file for file in listing.files if not _is_own_output(file, args.output)]
    check_not_an_input(args.output, *files)
    faults = list(map(str, listing.faults))
    for line in (*listing.notices(), *(f"error: {fault}" for fault in faults)):
        print(printable(line), file=sys.stderr)
    if not files:
        raise InputError(f"{', '.join(args.paths)}: there is no document to read")
    reader, written = load_reader(args), list[str]()
    with ExitStack() as stack:
        draft = args.output and stack.enter_context(long_output(args.output))
        file = stack.enter_context(draft.open("wb")) if draft else sys.stdout.buffer
        bar = stack.enter_context(progress("Reading", len(files), "document"))
        rows = rows_of(files, fields, reader, options, partial(bar.write, file=sys.stderr))
        write(_watched(rows, bar, faults, written), fields, file)
    if args.output:
        print(printable(f"{args.output} has {len(written):,} row{'s' * (len(written) != 1)}."), file=sys.stderr)
    if faults:
        raise InputError(f"{len(faults):,} of the files and folders could not be read; a file's row is left empty")


def _watched(
    rows: Iterable[dict[str, Any]], bar: Any, faults: list[str], written: list[str]
) -> Iterator[dict[str, Any]]:
    for row in rows:
        if ERROR in row:
            faults.append(row[ERROR])
            bar.write(printable(f"error: {row[ERROR]}"), file=sys.stderr)
        bar.update()
        written.append(row[FILE])
        yield row


def _is_own_output(file: str, output: str | None) -> bool:
    """A sheet that an earlier run left among the documents is not one of them."""
    if not is_same_file(file, output or STANDARD_OUTPUT):
        return False
    content = read_bytes(file)
    try:
        return not content or any(isinstance(row, dict) and fields_in(row) for _, row in records_in(content))
    except InputError:
        return False
