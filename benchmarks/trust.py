"""How far a reader's answers can be trusted: calibration, "no answer", careless questions, whole articles."""

import argparse
import random
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from benchmarks.inputs import em_and_f1, whole_articles
from benchmarks.processes import print_header, print_row
from mc_reader import Reader
from mc_reader.datasets.example import Example
from mc_reader.datasets.splits import read_split
from mc_reader.datasets.squad_scores import score_example
from mc_reader.reading.options import Options

_TYPINGS = {"with no question mark": lambda question: question.replace("?", ""), "in capitals": str.upper}


def calibration_error(scores: np.ndarray, right: np.ndarray) -> float:
    """Expected calibration error, over ten bins of equal width."""
    return float(np.abs(np.bincount((scores * 10).astype(int).clip(max=9), scores - right)).sum() / len(scores))


def main(args: argparse.Namespace) -> None:
    reader, dev = Reader.load(args.model, accurate=args.accurate), read_split(args.dev).examples
    part = dev[:: args.every]

    def always(examples: Sequence[Example]) -> float:
        results = reader.answer_examples(examples, Options(always_answer=True))
        return em_and_f1((result["answer"] for result in results), examples)[1]

    results = reader.answer_examples(dev)
    scores, answered = np.array([[result["score"], bool(result["answer"])] for result in results]).T
    em, f1 = np.array([score_example(r["answer"], e, False) for r, e in zip(results, dev, strict=True)]).T
    print_header("Measure", "Result")
    print_row("EM / F1", f"{100 * em.mean():.1f} / {100 * f1.mean():.1f}")
    for name, right in (("F1", f1), ("exact match", em)):
        error = calibration_error(scores[answered > 0], right[answered > 0])
        print_row(f"Calibration error of the answers, against {name}", f"{error:.1%}")

    chance = random.Random(0)
    others = (next(o for o in iter(lambda: chance.choice(dev), None) if o.article != e.article) for e in part)
    unrelated = reader.answer_examples([replace(e, passage=o.passage) for e, o in zip(part, others, strict=True)])
    print_row('"No answer" to a paragraph of another article', f"{np.mean([not r['answer'] for r in unrelated]):.1%}")
    print_row(f"F1 of {len(part):,} questions, made to answer", f"{always(part):.1f}")
    for name, retyped in _TYPINGS.items():
        print_row(f"The same {name}", f"{always([replace(e, question=retyped(e.question)) for e in part]):.1f}")
    print_row("The same, given the whole article", f"{always(whole_articles(dev)[:: args.every]):.1f}")

    print_header("Score at least", "Questions answered", "Their EM", "Their F1")
    for threshold in (0, 0.4, 0.6, 0.8, 0.9):
        kept = (scores >= threshold) & (answered > 0)
        print_row(threshold, f"{kept.mean():.1%}", f"{100 * em[kept].mean():.1f}", f"{100 * f1[kept].mean():.1f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dev", required=True, help="SQuAD 1.1's dev file, or TRAIN#holdout")
    parser.add_argument("--model")
    parser.add_argument("--accurate", action="store_true")
    parser.add_argument("--every", type=int, default=1, help="ask only each n-th question in the other ways")
    main(parser.parse_args())
