"""Fits the scores of answers from retrieved text (`mc_reader.reading.confidence`), and writes their weights."""

import argparse
import json
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from benchmarks.processes import print_header, print_row
from benchmarks.trials import ANSWERABLE, RELATED, UNRELATED, trials
from benchmarks.trust import calibration_error
from mc_reader.commands.asking import add_asking_arguments, load_reader
from mc_reader.datasets.splits import read_split
from mc_reader.datasets.squad_scores import score_example
from mc_reader.reading import confidence
from mc_reader.reading.checking import first_opinions, narrowed
from mc_reader.reading.network_reading import rank_with
from mc_reader.reading.options import Options
from mc_reader.reading.retrieving import ask_of, effort_for

_SHARE_WITH_ANSWER = 0.85
"""Of the questions that people ask of their documents. Scores assume it."""


def logistic_regression(inputs: NDArray, targets: NDArray, weights: NDArray) -> list[float]:
    """By Newton's method. The last coefficient is the intercept."""
    inputs = np.column_stack([inputs, np.ones(len(inputs))])
    fitted, ridge = np.zeros(inputs.shape[1]), np.eye(inputs.shape[1])
    for _ in range(25):
        chances = 1 / (1 + np.exp(-inputs @ fitted))
        curvature = (inputs.T * weights * chances * (1 - chances)) @ inputs + ridge
        fitted += np.linalg.solve(curvature, inputs.T @ (weights * (targets - chances)) - fitted)
    return fitted.round(3).tolist()


def main(args: argparse.Namespace) -> None:
    reader, options = load_reader(args), Options(always_answer=True)
    network, effort = reader.checker or reader.network, effort_for(options)
    names, kinds, f1s, rankings = [], [], [], []
    for path, count, *others in args.data:
        beside = [example for other in others for example in read_split(other).examples]
        made = list(trials(read_split(path).examples, int(count), beside))
        asks = [ask_of(each.example.question, each.retriever(each.example.question, effort)) for each in made]
        if reader.checker:
            opinions = zip(asks, first_opinions(reader.network, asks, options), strict=True)
            asks = [narrowed(ask, ranking, 1)[0] if ranking.spans else ask for ask, ranking in opinions]
        for trial, ranking in zip(made, rank_with(network, asks, options), strict=True):
            if ranking.odds is not None and ranking.spans:
                names.append(path)
                kinds.append(trial.kind)
                f1s.append(score_example(ranking.answers()[0][0].text, trial.example, False)[1])
                rankings.append(ranking)

    evidence, f1, kind = np.array([ranking.evidence() for ranking in rankings]), np.array(f1s), np.array(kinds)
    has = kind == ANSWERABLE
    weights = np.where(has, _SHARE_WITH_ANSWER / has.mean(), (1 - _SHARE_WITH_ANSWER) / (1 - has.mean()))
    confidence.fitted()[network.calibration.kind] = {
        "has_answer": logistic_regression(evidence, has, weights),
        "right": logistic_regression(evidence[has], f1[has], weights[has]),
    }
    confidence.WEIGHTS.write_text(json.dumps(confidence.fitted(), indent=2) + "\n")

    scores = np.array([ranking.answers()[0][1] for ranking in rankings])
    for ranking in rankings:
        ranking.options = replace(options, always_answer=False)
    declined = np.array([not ranking.answers()[0][0].text for ranking in rankings])
    print_header("Data", "F1", "Calibration error", *(f"Declined: {each}" for each in (ANSWERABLE, RELATED, UNRELATED)))
    for name in dict.fromkeys(names):
        own = np.array(names) == name
        groups = (declined[own & (kind == each)] for each in (ANSWERABLE, RELATED, UNRELATED))
        error = calibration_error(scores[own & has], f1[own & has])
        print_row(
            name, f"{100 * f1[own & has].mean():.1f}", f"{error:.1%}", *(f"{g.sum()} of {len(g)}" for g in groups)
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--data",
        nargs="+",
        action="append",
        required=True,
        metavar="FILE QUESTIONS [FILE]",
        help="a data set that the reader has not learnt, how many questions to ask, and more text to search",
    )
    add_asking_arguments(parser)
    main(parser.parse_args())
