"""Trains the network that chooses the sentences to read (`mc_reader.retrieval.relevance`), and writes its weights."""

import argparse
import random
import re

import numpy as np
import torch

from benchmarks.processes import print_header, print_row
from benchmarks.trials import ANSWERABLE, trials
from mc_reader.datasets.splits import read_split
from mc_reader.retrieval.matches import Matches
from mc_reader.retrieval.related import write_table
from mc_reader.retrieval.relevance import WEIGHTS, log_odds
from mc_reader.retrieval.retriever import Effort
from mc_reader.retrieval.words import vectors, vocabulary, words_of

_TERM, _PAIR, _HIDDEN = 8, 32, 32
_QUESTIONS_FOR_A_STEP = 16
_REWORDED = 0.3
_NAMES = list(vocabulary())
_VECTORS = vectors(np.arange(len(_NAMES)))
type Lesson = tuple[Matches, torch.Tensor, bool]
"""With which sentences hold the answer, and whether the whole text does."""


def reworded(question: str, chance: random.Random) -> str:
    """People who have not seen the text use other words than its own. Some become a word of like meaning."""

    def other(word: re.Match[str]) -> str:
        row = words_of([word[0]])["row"][0]
        if not row or chance.random() > 0.4:
            return word[0]
        near = (_NAMES[index] for index in np.argpartition(-(_VECTORS @ _VECTORS[row]), range(12))[1:12])
        return chance.choice([name for name in near if name.isalpha()] or [word[0]])

    return re.sub(r"(?<!ow )\b[a-z]{3,}\b", other, question)


def lessons(path: str, count: int, share_reworded: float = 0) -> list[Lesson]:
    made, chance = [], random.Random(0)
    for example, kind, retriever, places in trials(read_split(path).examples, count):
        question = reworded(example.question, chance) if chance.random() < share_reworded else example.question
        matches, entries, sentences = retriever.candidates(question, Effort().entries)
        gold = [place in places for place in zip(entries.tolist(), sentences.tolist(), strict=True)]
        tensors = Matches(*(torch.tensor(each).contiguous().half() for each in matches))
        made.append((tensors, torch.tensor([*gold, not any(gold)]), kind == ANSWERABLE))
    return made


def scores(matches: Matches, weights: dict[str, torch.Tensor]) -> torch.Tensor:
    """The last is for "none of them"."""
    return torch.nn.functional.pad(log_odds(Matches(*(each.float() for each in matches)), weights), (0, 1))


def train(taught: list[Lesson], epochs: int) -> dict[str, torch.Tensor]:
    torch.manual_seed(0)
    pairs, terms, meanings, sentences = (each.shape[-1] for each in taught[0][0])
    shapes = {
        "term": (terms, _TERM),
        "meaning": (meanings, _TERM),
        "term_bias": (_TERM,),
        "importance": (_TERM,),
        "pair": (pairs, _PAIR),
        "pair_term": (_TERM, _PAIR),
        "pair_bias": (_PAIR,),
        "shortcut": (_PAIR,),
        "mean": (_PAIR, _HIDDEN),
        "sentence": (sentences, _HIDDEN),
        "bias": (_HIDDEN,),
        "output": (_HIDDEN,),
    }
    weights = {name: (torch.randn(shape) / shape[0] ** 0.5).requires_grad_() for name, shape in shapes.items()}
    # Strong decay keeps it from learning the training sets' topics.
    groups = [{"params": [each], "weight_decay": 0.3 if name == "meaning" else 0.01} for name, each in weights.items()]
    optimizer = torch.optim.AdamW(groups, fused=True)
    order = [lesson for epoch in range(epochs) for lesson in random.Random(epoch).sample(taught, len(taught))]
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, 0.015, len(order) // _QUESTIONS_FOR_A_STEP + 1, pct_start=0.1
    )
    for count, (matches, gold, _) in enumerate(order, 1):
        (-scores(matches, weights).log_softmax(0)[gold].logsumexp(0)).backward()
        if count % _QUESTIONS_FOR_A_STEP == 0:
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()
    return {name: each.detach() for name, each in weights.items()}


def report(name: str, checked: list[Lesson], weights: dict[str, torch.Tensor]) -> None:
    ranked = [gold[scores(matches, weights)[:-1].argsort(descending=True)] for matches, gold, has in checked if has]
    print_row(name, *(f"{np.mean([bool(each[:best].any()) for each in ranked]):.1%}" for best in (1, 3, 8, None)))


def main(args: argparse.Namespace) -> None:
    write_table()
    weights = train(
        [lesson for path, count in args.train for lesson in lessons(path, int(count), _REWORDED)], args.epochs
    )
    np.savez(WEIGHTS, **{name: each.numpy() for name, each in weights.items()})
    print_header("The answer's sentence is", "first", "in the best 3", "in the best 8", "in BM25's best entries")
    for path in args.check:
        report(path, lessons(path, 400), weights)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--train", nargs=2, action="append", required=True, metavar=("FILE", "QUESTIONS"))
    parser.add_argument("--check", nargs="*", default=[], metavar="FILE", help="data sets to report on")
    parser.add_argument("--epochs", type=int, default=4)
    main(parser.parse_args())
