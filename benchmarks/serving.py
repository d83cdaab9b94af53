"""`mc-reader serve` under many clients, against the Python API on the same requests. The clients share its cores."""

import argparse
import asyncio
import json
import random
import time
from collections.abc import Iterator

from benchmarks.inputs import requests
from benchmarks.processes import print_header, print_row
from benchmarks.servers import connect, exchange, served
from mc_reader import Reader
from mc_reader.datasets.dataset import read_dataset


async def client(port: int, bodies: Iterator[tuple[int, bytes]], answers: dict[int, str]) -> None:
    """One request at a time, on a kept connection."""
    connection = await connect(port)
    for index, body in bodies:
        status, reply = await exchange(connection, "POST /answer", body)
        if status == 200:
            answers[index] = json.loads(reply)["answer"]
    connection[1].close()


async def load(port: int, asked: list[dict[str, str]], clients: int) -> tuple[float, dict[int, str]]:
    bodies, answers = enumerate([json.dumps(request).encode() for request in asked]), {}
    began = time.perf_counter()
    await asyncio.gather(*(client(port, bodies, answers) for _ in range(clients)))
    return len(asked) / (time.perf_counter() - began), answers


def main(args: argparse.Namespace) -> None:
    in_order = requests(read_dataset(args.dev).examples)[: args.requests]
    reader = Reader.load()
    print_header("Requests", "Python API, one batch", f"{args.clients} clients", "Share", "Errors", "Other answers")
    with served() as (port, _):
        asyncio.run(load(port, in_order[:200], args.clients))
        reader.answer_batch(in_order[:200])
        shuffled = random.Random(0).sample(in_order, len(in_order))
        distinct = [each | {"passage": f"{each['passage']} [{index}]"} for index, each in enumerate(shuffled)]
        for name, asked in (("In dev's order", in_order), ("Shuffled, every passage distinct", distinct)):
            began = time.perf_counter()
            expected = reader.answer_batch(asked)
            direct = len(asked) / (time.perf_counter() - began)
            rate, answers = asyncio.run(load(port, asked, args.clients))
            differing = sum(answer != expected[index]["answer"] for index, answer in answers.items())
            rates = f"{direct:,.0f}/s", f"{rate:,.0f}/s", f"{rate / direct:.0%}"
            print_row(name, *rates, len(asked) - len(answers), differing)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dev", help="SQuAD's dev file")
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--requests", type=int, default=5000)
    main(parser.parse_args())
