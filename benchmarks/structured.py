"""Asks invented tables, lists, forms and sections, and counts the exact answers. It shows what a wording of the
context is worth to a reader. The templates and their questions are model-written; names and figures are drawn anew."""

import argparse
import random
import re
from collections import Counter
from collections.abc import Iterator

from benchmarks.processes import print_header, print_row
from mc_reader.commands.asking import add_asking_arguments, load_reader
from mc_reader.documents.extraction import read_document
from mc_reader.reading.asks import Ask
from mc_reader.reading.options import Options

type Case = tuple[str, str, str, str]
"""The layout, the Markdown, a question and its answer."""
_FIRST = ["Ada", "Tom", "Priya", "Jonas", "Mei", "Carlos", "Ines", "Owen", "Farah", "Liam", "Nora", "Yusuf"]
_LAST = ["Fenn", "Reed", "Nair", "Berg", "Lin", "Ortega", "Moss", "Pryce", "Haddad", "Quinn", "Vance", "Okafor"]
_TOWNS = ["Leeds", "Porto", "Graz", "Lyon", "Turin", "Ghent", "Cork", "Bergen", "Malaga", "Utrecht", "Basel", "Derby"]
_NAMES = ["Falcon", "Aurora", "Cedar", "Summit", "Harbor", "Atlas", "Juniper", "Comet", "Delta", "Willow", "Onyx"]
_MONTHS = ["January", "March", "April", "June", "August", "October", "November"]

# For each property of a noun: its header, its sort of value, a question, and a sentence that names no subject.
_SUBJECTS = {
    "Plan": [
        ("Monthly price", "money", "How much does the {} plan cost?", "It costs {} a month."),
        ("Users", "count", "How many users does the {} plan allow?", "Up to {} users may sign in."),
        ("Storage", "size", "How much storage comes with {}?", "Storage is limited to {}."),
        ("Projects", "count", "How many projects can I have on {}?", "You can keep {} projects."),
    ],
    "Project": [
        ("Owner", "person", "Who owns the {} project?", "The owner is {}."),
        ("Deadline", "date", "When is {} due?", "The deadline is {}."),
        ("Budget", "money", "What is the budget of {}?", "We have a budget of {}."),
        ("Started", "date", "When did {} start?", "Work started on {}."),
    ],
    "Warehouse": [
        ("City", "town", "Where is the {} warehouse?", "It is in {}."),
        ("Manager", "person", "Who manages {}?", "The manager is {}."),
        ("Staff", "count", "How many people work at {}?", "It has {} staff."),
        ("Code", "code", "What is the code for {}?", "Its code is {}."),
    ],
    "Order": [
        ("Reference", "code", "What is the reference of the {} order?", "The reference is {}."),
        ("Approved by", "person", "Who approved {}?", "It was approved by {}."),
        ("Ship to", "town", "Where is {} shipped to?", "It ships to {}."),
        ("Total", "money", "What is the total for {}?", "The total comes to {}."),
    ],
}


def _value(sort: str, draw: random.Random) -> str:
    return {
        "money": f"${draw.randint(11, 990)}",
        "count": str(draw.randint(2, 400)),
        "size": f"{draw.randint(2, 900)} GB",
        "person": f"{draw.choice(_FIRST)} {draw.choice(_LAST)}",
        "town": draw.choice(_TOWNS),
        "date": f"{draw.randint(1, 28)} {draw.choice(_MONTHS)} {draw.randint(2019, 2026)}",
        "code": f"{draw.choice('KMPRT')}{draw.choice('BDLX')}-{draw.randint(1000, 9999)}",
    }[sort]


def _table(rows: list[list[str]]) -> str:
    lines = [f"| {' | '.join(row)} |" for row in rows]
    return "\n".join([lines[0], "|---" * len(rows[0]) + "|", *lines[1:]])


def cases(count: int, seed: int) -> Iterator[Case]:
    draw = random.Random(seed)
    for _ in range(count):
        noun, properties = draw.choice(list(_SUBJECTS.items()))
        headers, sorts, questions, sentences = zip(*properties, strict=True)
        things = {name: [_value(sort, draw) for sort in sorts] for name in draw.sample(_NAMES, draw.randint(3, 8))}
        name, asked = draw.choice(list(things)), draw.randrange(len(headers))
        question, answer = questions[asked].format(name), things[name][asked]
        rows = [[noun, *headers], *([thing, *values] for thing, values in things.items())]
        columns = [list(column) for column in zip(*rows, strict=True)]
        columns[0][0] = ""
        fields = {thing: list(map("{}: {}".format, headers, values)) for thing, values in things.items()}
        prose = {thing: " ".join(map(str.format, sentences, values)) for thing, values in things.items()}
        layouts = {
            "a row for each": _table(rows),
            "a row for each, named last": _table(
                [[str(index or "No."), *row[1:], row[0]] for index, row in enumerate(rows)]
            ),
            "a column for each": _table(columns),
            "fields under headings": "\n\n".join("\n".join([f"## {thing}", *fields[thing]]) for thing in things),
            "nested lists": "\n".join("\n  - ".join([f"- {thing}", *fields[thing]]) for thing in things),
            "prose under headings": "\n\n".join(f"## {thing}\n\n{prose[thing]}" for thing in things),
            "one form": "\n".join([f"{noun}: {name}", *fields[name]]),
        }
        yield from ((layout, f"# {noun}s\n\n{text}", question, answer) for layout, text in layouts.items())
        backwards = f"Which {noun.lower()} has {answer} as its {headers[asked].lower()}?"
        if sum(answer in values for values in things.values()) == 1:
            for layout in ("a row for each", "a column for each", "fields under headings"):
                yield f"{layout}, asked for the name", f"# {noun}s\n\n{layouts[layout]}", backwards, name


def main(args: argparse.Namespace) -> None:
    drawn = list(cases(args.count, args.seed))
    asks = [
        Ask(question=question, passages=list(read_document("case.md", text.encode()).passages()))
        for _, text, question, _ in drawn
    ]
    asked, right = Counter[str](), Counter[str]()
    for (layout, *_, answer), found in zip(
        drawn, load_reader(args).read(asks, Options(always_answer=True)), strict=True
    ):
        asked.update([layout, "all"])
        right.update([layout, "all"] * (re.findall(r"\w+", found[0].text) == re.findall(r"\w+", answer)))
    print_header("Layout", "Exact answers")
    for layout in sorted(asked, key="all".__eq__):
        print_row(layout, f"{right[layout]} of {asked[layout]}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.structured", description=__doc__)
    parser.add_argument("--count", type=int, default=100, help="how many documents of each layout")
    parser.add_argument("--seed", type=int, default=1, help="the wording was chosen with seed 0")
    add_asking_arguments(parser)
    main(parser.parse_args())
