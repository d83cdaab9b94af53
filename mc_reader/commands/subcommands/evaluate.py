"""`mc-reader evaluate`."""

import argparse
from itertools import batched

from mc_reader.commands.asking import add_asking_arguments, asking_options, load_reader
from mc_reader.commands.evaluation import Evaluation, add_evaluation_arguments
from mc_reader.commands.output import progress
from mc_reader.datasets.fields import why_unusable
from mc_reader.datasets.splits import read_split

_QUESTIONS_AT_ONCE = 1024


def add_to(commands: argparse._SubParsersAction) -> None:
    parser = commands.add_parser("evaluate", help="score a reader on labelled questions")
    add_asking_arguments(parser)
    parser.add_argument("data", nargs="+", metavar="DATA", help="labelled files in any layout, or folders of them")
    parser.add_argument("--output-file", "--output", metavar="FILE", help="also write the figures there, as JSON")
    add_evaluation_arguments(parser)
    parser.set_defaults(run=_evaluate)


def _evaluate(args: argparse.Namespace) -> None:
    options, outputs = asking_options(args), [args.output_file] if args.output_file else []
    evaluation = Evaluation(args.data, outputs=outputs, predictions=args.predictions)
    datasets = {name: read_split(path) for name, path in evaluation.paths.items()}
    reader = load_reader(args)
    for name, dataset in datasets.items():
        examples = [each for each in dataset.examples if not why_unusable(each.passage, each.question)]
        answers: dict[str, str] = {}
        with progress(name, len(examples), "question") as bar:
            for batch in batched(examples, _QUESTIONS_AT_ONCE):
                results = reader.answer_examples(batch, options)
                answers.update((result["id"], result["answer"]) for result in results)
                bar.update(len(results))
        evaluation.add(name, dataset, answers)
    print(evaluation.json() if args.json else evaluation.table())
    evaluation.save()
