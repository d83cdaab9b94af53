"""`allennlp predict`."""

import argparse
from contextlib import nullcontext
from dataclasses import asdict

from allennlp.commands import Subcommand, predict
from allennlp.common import logging as common_logging
from allennlp.common.file_utils import cached_path
from overrides import overrides

from mc_plugins.commands.options import option, use_gpu_by_default
from mc_reader.commands.output import check_not_an_input, json_line, long_output, write_answers
from mc_reader.datasets.request_files import dataset_requests, requests_in
from mc_reader.datasets.requests import Request
from mc_reader.errors import InputError


@Subcommand.register("predict", exist_ok=True)
class Predict(predict.Predict):
    @overrides(check_signature=False)
    def add_subparser(self, parser: argparse._SubParsersAction) -> argparse.ArgumentParser:
        subparser = super().add_subparser(parser)
        use_gpu_by_default(subparser)
        option(subparser, "batch_size", default=None, help="requests at a time (default: 2048; 1 for stock models)")
        subparser.set_defaults(func=_predict)
        return subparser


def _predict(args: argparse.Namespace) -> None:
    from mc_plugins.predictors.predictor import ReaderPredictor

    if args.silent and not args.output_file:
        raise InputError("--silent without --output-file would give no output")
    check_not_an_input(args.output_file, args.archive_file, args.input_file, args.weights_file or args.archive_file)
    common_logging.FILE_FRIENDLY_LOGGING = args.file_friendly_logging
    predictor = predict._get_predictor(args)
    if not isinstance(predictor, ReaderPredictor):
        options = args.batch_size or 1, not args.silent, args.use_dataset_reader, args.multitask_head
        with long_output(args.output_file) if args.output_file else nullcontext() as draft:
            predict._PredictManager(predictor, args.input_file, draft, *options).run()
        return
    path = cached_path(args.input_file) if "://" in args.input_file else args.input_file
    requests = dataset_requests(path) if args.use_dataset_reader else requests_in(path)
    show = None if args.silent else _as_stock_prints_it
    write_answers(predictor.predict_requests, requests, args.output_file, show, args.batch_size)


def _as_stock_prints_it(index: int, request: Request | InputError, line: str) -> str:
    asked = asdict(request) if isinstance(request, Request) else None
    return f"input {index}:  {json_line(asked)}prediction:  {line}\n"
