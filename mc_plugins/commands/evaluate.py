"""`allennlp evaluate`."""

import argparse
import json
import logging
import re
import sys
from contextlib import ExitStack
from typing import Any

from allennlp.commands import Subcommand, evaluate
from allennlp.common import logging as common_logging
from allennlp.common.util import prepare_environment
from allennlp.data import DataLoader
from allennlp.evaluation import Evaluator
from overrides import overrides

from mc_plugins.commands.options import option, use_gpu_by_default
from mc_reader.atomic import is_same_file, replacing, staged, status
from mc_reader.commands.asking import add_declining_arguments
from mc_reader.commands.evaluation import Evaluation, add_evaluation_arguments
from mc_reader.commands.output import check_not_an_input
from mc_reader.datasets.dataset import Dataset
from mc_reader.datasets.fields import why_unusable
from mc_reader.datasets.splits import HOLDOUT, split_path
from mc_reader.errors import InputError
from mc_reader.reading.options import Options

_LINE_END = re.compile(r"[\r\n]")
logger = logging.getLogger(__name__)


@Subcommand.register("evaluate", exist_ok=True)
class Evaluate(evaluate.Evaluate):
    @overrides(check_signature=False)
    def add_subparser(self, parser: argparse._SubParsersAction) -> argparse.ArgumentParser:
        subparser = super().add_subparser(parser)
        use_gpu_by_default(subparser)
        option(subparser, "input_file", nargs="+", help="labelled files or folders, with spaces or commas between")
        option(subparser, "output_file", help="write the figures as JSON: one file for all, or one for each")
        add_evaluation_arguments(subparser)
        add_declining_arguments(subparser)
        subparser.set_defaults(func=_evaluate)
        return subparser


def _evaluate(args: argparse.Namespace) -> None:
    from mc_plugins.models.span_model import SpanModel

    inputs = [path for given in args.input_file for path in _listed(given)]
    model_files = list(filter(None, (args.archive_file, args.weights_file)))
    for output in (*_listed(args.output_file), *_listed(args.predictions_output_file)):
        check_not_an_input(output, *model_files, *inputs)
    archive = evaluate.load_archive(args.archive_file, args.cuda_device, args.overrides, args.weights_file)
    if isinstance(archive.model, SpanModel) and args.auto_names == "NONE":
        outputs = _listed(args.output_file)
        evaluation = Evaluation(inputs, outputs=outputs, predictions=args.predictions, other_inputs=model_files)
        _evaluate_spans(archive, evaluation, args)
    else:
        del archive
        _evaluate_as_stock(args)


def _evaluate_spans(archive: Any, evaluation: Evaluation, args: argparse.Namespace) -> None:
    from mc_plugins.data.rows import dataset_of

    common_logging.FILE_FRIENDLY_LOGGING = args.file_friendly_logging
    prepare_environment(archive.config.duplicate())
    model = archive.model
    model.metrics.options = Options(always_answer=args.always_answer, min_score=args.min_score)
    params = archive.config.duplicate().pop("evaluation", {})
    params["cuda_device"] = args.cuda_device
    evaluator = Evaluator.from_params(params)
    outputs = _one_for_each(args.predictions_output_file, len(evaluation.paths), "--predictions-output-file")
    trained_on = archive.config.get("train_data_path", None)
    for index, (name, path) in enumerate(evaluation.paths.items()):
        file, part = split_path(path)
        if part == HOLDOUT and isinstance(trained_on, str) and is_same_file(file, trained_on):
            logger.warning("%s: the model was trained on these questions too, so its scores are too high.", path)
        loader = _loader(archive, path, args)
        with ExitStack() as stack:
            draft = stack.enter_context(staged(outputs[index])) if outputs else None
            metrics = evaluator(model, loader, args.batch_weight_key, predictions_output_file=draft)
        rows = {row.example.id: row for row in (each["metadata"].metadata for each in loader.iter_instances())}
        dataset = dataset_of(rows.values())
        outcomes = model.metrics.last_outcomes
        answers = {each.id: rows[each.id].example.passage[each.start : each.end] for each in outcomes}
        answers |= _readers_answers(archive, dataset, model.metrics.options)
        evaluation.add(name, dataset, answers, metrics)
    # A program that reads the standard output for one file's figures gets them as AllenNLP prints them.
    is_piped = len(evaluation.paths) == 1 and not sys.stdout.isatty()
    if not args.json:
        print(evaluation.table(), file=sys.stderr if is_piped else sys.stdout)
    if args.json or is_piped:
        print(evaluation.json())
    evaluation.save()


def _readers_answers(archive: Any, dataset: Dataset, options: Options) -> dict[str, str]:
    """Where they may differ from the evaluator's: a `Reader` skims, searches a long text, and reads lines as blocks."""
    from mc_plugins.predictors.archive_network import ArchiveNetwork
    from mc_reader.reading.reader import Reader
    from mc_reader.retrieval.retriever import SHORT_TEXT

    network = ArchiveNetwork(archive.model, archive.validation_dataset_reader)
    examples = [
        each
        for each in dataset.examples
        if (network.skimming or len(each.passage) > SHORT_TEXT or _LINE_END.search(each.passage))
        and not why_unusable(each.passage, each.question)
    ]
    return {result["id"]: result["answer"] for result in Reader(network).answer_examples(examples, options)}


def _loader(archive: Any, path: str, args: argparse.Namespace) -> DataLoader:
    config = archive.config.duplicate()
    params = config.get("validation_data_loader", None) or config["data_loader"]
    if args.batch_size:
        params["batch_size"] = args.batch_size
    loader = DataLoader.from_params(params, reader=archive.validation_dataset_reader, data_path=path)
    if args.extend_vocab:
        archive.model.vocab.extend_from_instances(loader.iter_instances())
        archive.model.extend_embedder_vocab(json.loads(args.embedding_sources_mapping or "{}"))
    loader.index_with(archive.model.vocab)
    return loader


def _evaluate_as_stock(args: argparse.Namespace) -> None:
    if args.predictions or args.always_answer or args.min_score is not None:
        raise InputError(
            "--predictions, --always-answer and --min-score need a model of this toolkit, and no --auto-names"
        )
    args.input_file = ",".join(args.input_file)
    try:
        count = len(json.loads(f"[{args.input_file}]"))
    except ValueError:
        count = args.input_file.count(",") + 1
    for_all = None
    if count > 1 and len(_listed(args.output_file)) == 1 and args.auto_names not in ("METRICS", "ALL"):
        for_all, args.output_file = args.output_file, None
    with ExitStack() as stack:
        for name, automatic in (("output_file", "METRICS"), ("predictions_output_file", "PREDS")):
            if args.auto_names not in (automatic, "ALL"):
                outputs = _one_for_each(getattr(args, name), count, f"--{name.replace('_', '-')}")
                setattr(args, name, ",".join(str(stack.enter_context(staged(each))) for each in outputs) or None)
        figures = json.dumps(evaluate.evaluate_from_args(args), indent=2)
    print(figures)
    if for_all:
        with replacing(for_all) as file:
            file.write(figures.encode())


def _one_for_each(given: str | None, count: int, flag: str) -> list[str]:
    outputs = _listed(given)
    if outputs and len(outputs) != count:
        raise InputError(f"{flag} needs {count} names with commas between, one for each file that is scored")
    return outputs


def _listed(given: str | None) -> list[str]:
    return [] if not given else [given] if status(given) else given.split(",")
