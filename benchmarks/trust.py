"""How far an exported reader's answers can be trusted: calibration, "no answer", and whole articles."""

import argparse
import random
from dataclasses import replace

import numpy as np

from benchmarks.inputs import em_and_f1, whole_articles
from benchmarks.processes import print_header, print_row
from mc_plugins import Reader
from mc_reader.datasets.splits import read_split
from mc_reader.datasets.squad_scores import score_example
from mc_reader.reading.options import Options


def calibration_error(scores: np.ndarray, right: np.ndarray) -> float:
    """Expected calibration error, over ten bins of equal width."""
    return float(np.abs(np.bincount((scores * 10).astype(int).clip(max=9), scores - right)).sum() / len(scores))


def main(args: argparse.Namespace) -> None:
    reader, dev = Reader.load(args.model), read_split(args.dev).examples
    results = reader.answer_examples(dev, Options(top_k=2))
    scores = np.array([result["score"] for result in results])
    em, f1 = np.array([score_example(r["answer"], e, False) for r, e in zip(results, dev, strict=True)]).T
    always = [next((each["answer"] for each in result["answers"] if each["answer"]), "") for result in results]
    chance = random.Random(0)
    others = (next(o for o in iter(lambda: chance.choice(dev), None) if o.article != e.article) for e in dev)
    unrelated = reader.answer_examples([replace(e, passage=o.passage) for e, o in zip(dev, others, strict=True)])

    print_header("Measure", "Result")
    print_row("EM / F1", f"{100 * em.mean():.1f} / {100 * f1.mean():.1f}")
    print_row('F1 lost to "no answer"', f"{em_and_f1(always, dev)[1] - 100 * f1.mean():.2f}")
    print_row('"No answer" to a paragraph of another article', f"{np.mean([not r['answer'] for r in unrelated]):.1%}")
    first_only = [replace(example, answers=example.answers[:1]) for example in dev]
    first = np.array([score_example(r["answer"], e, False)[0] for r, e in zip(results, first_only, strict=True)])
    for name, right in (("the first gold answer", first), ("any gold answer", em)):
        print_row(f"Calibration error, as an exact match with {name}", f"{calibration_error(scores, right):.1%}")
    step = args.every
    whole = em_and_f1((r["answer"] for r in reader.answer_examples(whole_articles(dev)[::step])), dev[::step])[1]
    print_row(
        f"F1 of {len(dev[::step]):,} questions: paragraph, whole article", f"{100 * f1[::step].mean():.1f}, {whole:.1f}"
    )
    if args.dev_v2:
        version_2 = read_split(args.dev_v2).examples
        answers = (result["answer"] for result in reader.answer_examples(version_2))
        print_row("SQuAD 2.0 dev EM / F1", "{:.1f} / {:.1f}".format(*em_and_f1(answers, version_2, True)))

    print_header("Score at least", "Questions answered", "Their EM", "Their F1")
    for threshold in (0, 0.2, 0.4, 0.6, 0.8):
        kept = (scores >= threshold) & np.array([bool(result["answer"]) for result in results])
        print_row(threshold, f"{kept.mean():.1%}", f"{100 * em[kept].mean():.1f}", f"{100 * f1[kept].mean():.1f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dev", required=True, help="SQuAD 1.1's dev file, or TRAIN#holdout")
    parser.add_argument("--dev-v2", help="SQuAD 2.0's dev file")
    parser.add_argument("--model")
    parser.add_argument("--every", type=int, default=1, help="ask only each n-th question of its whole article")
    main(parser.parse_args())
