"""`allennlp export`."""

import argparse
from pathlib import Path

from allennlp.commands import Subcommand
from overrides import overrides

from mc_reader.commands.output import check_is_free


@Subcommand.register("export")
class Export(Subcommand):
    @overrides(check_signature=False)
    def add_subparser(self, parser: argparse._SubParsersAction) -> argparse.ArgumentParser:
        summary = "Write a folder that answers without torch or AllenNLP."
        subparser = parser.add_parser(self.name, description=summary, help=summary)
        subparser.add_argument("archive_file", help="a model.tar.gz, or a run's folder")
        subparser.add_argument("folder", type=Path, help="where to write")
        subparser.add_argument("--int8", action="store_true", help="quantize the matrix products")
        subparser.add_argument("--data", help="labelled questions to check the export on (default: the sample)")
        subparser.add_argument("-o", "--overrides", default="", help="changes to the archive's config, as JSON")
        subparser.add_argument("-f", "--force", action="store_true", help="write into a folder that is not empty")
        subparser.set_defaults(func=_export)
        return subparser


def _export(args: argparse.Namespace) -> None:
    from mc_plugins.export.checked import export

    check_is_free(args.folder, args.force)
    difference = export(args.archive_file, args.folder, args.int8, args.data, args.overrides)
    print(f"Checked against the archive: {difference}.\nThe exported reader is {args.folder}")
