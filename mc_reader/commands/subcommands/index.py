"""`mc-reader index`."""

import argparse
import os
import sys
from functools import partial

from mc_reader.errors import InputError
from mc_reader.files import printable


def add_to(commands: argparse._SubParsersAction) -> None:
    parser = commands.add_parser(
        "index",
        help="save a folder's index, so that questions start at once",
        description="Build or update a folder's index in your cache. It holds the files' text; only you can read it.",
    )
    parser.add_argument("folders", nargs="*", metavar="FOLDER")
    action = parser.add_mutually_exclusive_group()
    action.add_argument("--list", action="store_true", help="list the saved indexes")
    action.add_argument("--remove", action="store_true", help="remove these folders' indexes, and none of their files")
    parser.set_defaults(run=partial(_run, parser))


def _run(parser: argparse.ArgumentParser, args: argparse.Namespace) -> None:
    if args.list == bool(args.folders):
        parser.error("give one or more folders, or --list alone")
    if args.list:
        _list()
    elif args.remove:
        _remove(args.folders)
    else:
        _build(args.folders)


def _build(folders: list[str]) -> None:
    from mc_reader.collection.index import Index
    from mc_reader.collection.saved import SavedIndex
    from mc_reader.collection.updating import FollowedFiles

    for folder in folders:
        if not os.path.isdir(folder):  # noqa: PTH112
            cause = "this is a file; give its folder" if os.path.exists(folder) else "there is no such folder"  # noqa: PTH110
            raise InputError(printable(f"{folder}: {cause}"))
    faults = 0
    for folder in folders:
        SavedIndex(folder).create()
        index = Index(FollowedFiles([folder], progress=True, retry=True), partial(print, file=sys.stderr))
        index.use(lambda store: store.search, update=False)
        found = index.contents
        counts = (
            f"{len(found.paths):,} files, {found.entries:,} passages ({found.read:,} read, {found.removed:,} removed)"
        )
        print(printable(f"{folder}: {counts}"))
        faults += len(found.faults)
    if faults:
        raise InputError(f"{faults} of the files could not be read")


def _list() -> None:
    from mc_reader.collection.saved import SavedIndex, indexes_folder

    indexes = SavedIndex.all()
    print(printable(f"{'Saved' if indexes else 'No saved'} indexes in {indexes_folder()}"))
    for saved in indexes:
        gone = "" if os.path.isdir(saved.folder) else " (the folder is gone)"  # noqa: PTH112
        print(f"{saved.size() / 1e6:9,.1f} MB  {printable(saved.folder)}{gone}")


def _remove(folders: list[str]) -> None:
    from mc_reader.collection.saved import SavedIndex

    for folder in folders:
        if not (saved := SavedIndex(folder)).exists():
            raise InputError(printable(f"{folder}: it has no saved index. --list names those that have one."))
        saved.remove()
        print(printable(f"{folder}: its index is removed"))
