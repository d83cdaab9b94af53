"""A folder of all SQuAD's articles: accuracy, "no answer", speed and memory, beside BM25 with TinyRoBERTa."""

import argparse
import os
import random
import re
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import tantivy

from benchmarks.inputs import em_and_f1
from benchmarks.peers import at_its_best
from benchmarks.processes import BIN, print_header, print_row, timed
from benchmarks.trust import calibration_error
from mc_reader import Collection, Reader
from mc_reader.datasets.example import Example
from mc_reader.datasets.splits import read_split
from mc_reader.datasets.squad_scores import score_example
from mc_reader.reading.asks import Ask
from mc_reader.reading.checking import CHECKER
from mc_reader.reading.options import Options
from mc_reader.text.passage import Passage

type Articles = dict[str, list[str]]
_PARAGRAPHS_FOR_THE_PEER = 5


def path_of(folder: Path, title: str) -> Path:
    return folder / f"{title.replace('/', '_')}.txt"


def write(folder: Path, articles: Articles) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for title, paragraphs in articles.items():
        path_of(folder, title).write_text("\n\n".join(paragraphs) + "\n", encoding="utf-8")


def grow(folder: Path, articles: Articles, times: int) -> None:
    """Adds the same sentences in other orders, so that each word is that many times as frequent."""
    chance = random.Random(0)
    sentences = {title: re.split(r"(?<=\.) (?=[A-Z])", " ".join(texts)) for title, texts in articles.items()}
    for number in range(1, times):
        mixed = {title: chance.sample(own, len(own)) for title, own in sentences.items()}
        write(
            folder / str(number), {t: [" ".join(s[i : i + 5]) for i in range(0, len(s), 5)] for t, s in mixed.items()}
        )


def usual_recipe(articles: Articles, reader: Reader) -> Callable[[Sequence[str]], list[str]]:
    """BM25 with stemming finds paragraphs, each with its title, and the transformer reads them."""
    paragraphs = [(title.replace("_", " "), text) for title, texts in articles.items() for text in texts]
    schema = tantivy.SchemaBuilder().add_text_field("text", tokenizer_name="en_stem", index_option="freq")
    index = tantivy.Index(schema.add_integer_field("number", fast=True).build())
    with index.writer() as writer:
        for number, paragraph in enumerate(paragraphs):
            writer.add_document(tantivy.Document(text=" ".join(paragraph), number=number))
    index.reload()
    searcher = index.searcher()

    def ask(question: str) -> Ask:
        query = index.parse_query(" ".join(re.findall(r"[^\W_]+", question.lower())), ["text"])
        places = [place for _, place in searcher.search(query, _PARAGRAPHS_FOR_THE_PEER, count=False).hits]
        numbers = searcher.fast_field_values("number", places)
        return Ask(question=question, passages=[Passage.whole(paragraphs[number][1]) for number in numbers])

    return lambda questions: [
        found[0].text for found in reader.read(list(map(ask, questions)), Options(always_answer=True))
    ]


def clocked(call: Callable[..., Any], *arguments: Any, **keywords: Any) -> tuple[Any, float, float]:
    """Its result, and its milliseconds on the wall and on the CPU."""
    wall, cpu = time.perf_counter(), time.process_time()
    return call(*arguments, **keywords), 1000 * (time.perf_counter() - wall), 1000 * (time.process_time() - cpu)


def report_size(folder: Path, questions: Sequence[str]) -> None:
    words = sum(len(path.read_bytes().split()) for path in folder.rglob("*.txt"))
    built = timed(BIN / "mc-reader", "index", folder)
    cold = [timed(BIN / "mc-reader", "answer", "-q", question, folder) for question in questions[:3]]
    collection = Collection.open(folder)
    warm = median(clocked(collection.ask, question)[1] for question in questions[:200])
    size = sum(path.stat().st_size for path in Path(os.environ["MC_READER_CACHE"]).rglob("*") if path.is_file())
    print_row(
        f"{words:,}",
        f"{built.seconds:.1f} s, {built.megabytes:.0f} MB",
        f"{size / 1e6:.0f} MB",
        f"{median(each.seconds for each in cold):.2f} s, {max(each.megabytes for each in cold):.0f} MB",
        f"{warm:.1f} ms",
    )


def report_accuracy(name: str, collection: Collection, folder: Path, asked: Sequence[Example]) -> None:
    questions = [example.question for example in asked]
    collection.ask_batch(questions[:3])
    results, wall, cpu = clocked(collection.ask_batch, questions, top_k=1, always_answer=True)
    em, f1 = np.array([score_example(r["answer"], e, False) for r, e in zip(results, asked, strict=True)]).T
    scores = np.array([result["score"] for result in results])
    lost = np.array([not result["answer"] for result in collection.ask_batch(questions)])
    declined = []
    titles = list(dict.fromkeys(example.article for example in asked))
    for part in range(4):
        hidden = {title: path_of(folder, title) for title in titles[part::4]}
        for path in hidden.values():
            path.rename(path.with_name(f".{path.name}"))
        without = collection.ask_batch([example.question for example in asked if example.article in hidden])
        declined += [not result["answer"] for result in without]
        for path in hidden.values():
            path.with_name(f".{path.name}").rename(path)
    print_row(
        name,
        len(asked),
        f"{100 * f1.mean():.1f}",
        f"{wall / len(asked):.1f} ({cpu / len(asked):.1f})",
        f"{lost.mean():.1%}, {100 * (f1 * lost).mean():.1f}",
        f"{np.mean(declined):.1%}",
        f"{calibration_error(scores, em):.1%}, {calibration_error(scores, f1):.1%}",
    )


def main(args: argparse.Namespace, place: Path) -> None:
    dev, folder = read_split(args.dev).examples, place / "articles"
    paragraphs: dict[str, dict[str, None]] = {}
    for example in (*read_split(args.train).examples, *dev):
        paragraphs.setdefault(example.article, {})[example.passage] = None
    articles = {title: list(texts) for title, texts in paragraphs.items()}
    write(folder, articles)
    asked = random.Random(0).sample(dev, len(dev))
    readers = {"Default": (Reader.load(), args.questions)}
    if args.accurate:
        readers["--accurate"] = (Reader.load(accurate=True), args.accurate)
    peer = args.peer and at_its_best(CHECKER, place / "peer", asked[:12])
    os.environ["MC_READER_CACHE"] = str(place / "cache")

    print_header("Words", "Indexing", "Index", "A cold `mc-reader answer`", "A further question, median")
    report_size(folder, [example.question for example in asked])
    if args.times > 1:
        timed(BIN / "mc-reader", "index", "--remove", folder)
        grow(folder, articles, args.times)
        report_size(folder, [example.question for example in asked])
        return

    columns = ("F1", "ms a question (CPU)", "Declined, F1 lost", "Declined without the article")
    print_header("System", "Questions", *columns, "Calibration error: exact match, F1")
    for name, (reader, count) in readers.items():
        report_accuracy(name, Collection.open(folder, reader, warn=lambda line: None), folder, asked[:count])
    if peer:
        some = asked[: args.peer]
        answers, wall, cpu = clocked(usual_recipe(articles, peer), [example.question for example in some])
        speed = f"{wall / len(some):.0f} ({cpu / len(some):.0f})"
        print_row("BM25 and TinyRoBERTa", len(some), f"{em_and_f1(answers, some)[1]:.1f}", speed, "", "", "")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--train", required=True, help="SQuAD 1.1's training file, whose articles fill the folder")
    parser.add_argument("--dev", required=True, help="its dev file, whose questions are asked")
    parser.add_argument("--questions", type=int, default=1000, metavar="N")
    parser.add_argument("--accurate", type=int, default=200, metavar="N", help="questions for --accurate")
    parser.add_argument("--peer", type=int, default=60, metavar="N", help="questions for BM25 and TinyRoBERTa")
    parser.add_argument(
        "--times", type=int, default=1, metavar="N", help="measure only speed, also at N times the size"
    )
    with tempfile.TemporaryDirectory() as temporary:
        main(parser.parse_args(), Path(temporary))
