"""Ordinary requests to `mc-reader serve FOLDER`: alone, and then beside the largest requests of every kind.

The clients share the server's cores. The folder has a file for each article of the data set.
"""

import argparse
import asyncio
import io
import json
import multiprocessing
import os
import random
import tempfile
import time
import zipfile
from collections import Counter, defaultdict
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path
from threading import Barrier
from typing import NamedTuple

import numpy as np
import psutil

from benchmarks.inputs import requests, whole_articles
from benchmarks.processes import print_header, print_row
from benchmarks.servers import connect, exchange, head, served
from mc_reader.datasets.dataset import read_dataset
from mc_reader.datasets.example import Example
from mc_reader.limits import MAX_ANSWERS, MAX_PASSAGE_CHARACTERS, MAX_QUESTION_CHARACTERS
from mc_reader.serving import limits

_PAUSE_SECONDS = 0.002


class Call(NamedTuple):
    route: str
    body: bytes = b""
    patience: float | None = None
    """The client leaves after so many seconds."""


def as_json(value: object) -> bytes:
    return json.dumps(value, ensure_ascii=False).encode()


def text_of(examples: Sequence[Example], size: int) -> str:
    """Numbered paragraphs, so that none is a copy of another."""
    passages = cycle(dict.fromkeys(example.passage for example in examples))
    paragraphs, length = [], 0
    while length < size:
        paragraphs.append(f"{len(paragraphs)}. {next(passages)}\n\n")
        length += len(paragraphs[-1])
    return "".join(paragraphs)[:size]


def word_file(paragraphs: int) -> bytes:
    """Equal paragraphs take next to no room in it."""
    schemas, content = "http://schemas.openxmlformats.org", io.BytesIO()
    kind, body = f"{schemas}/officeDocument/2006/relationships/officeDocument", "<p><r><t>Yes.</t></r></p>" * paragraphs
    relation = f'<Relationship Id="a" Type="{kind}" Target="word/document.xml"/>'
    parts = {
        "_rels/.rels": f'<Relationships xmlns="{schemas}/package/2006/relationships">{relation}</Relationships>',
        "word/document.xml": f'<document xmlns="{schemas}/wordprocessingml/2006/main"><body>{body}</body></document>',
    }
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return content.getvalue()


def ordinary_calls(example: Example, long_text: str) -> dict[str, Call]:
    question = {"question": example.question}
    return {
        "`/answer`, a paragraph": Call("POST /answer", as_json(question | {"passage": example.passage})),
        "`/ask`": Call("POST /ask", as_json(question)),
        "`/answer`, 55 KB": Call("POST /answer", as_json(question | {"passage": long_text})),
        "`/extract`, a paragraph": Call("POST /extract?name=a.html", f"<p>{example.passage}</p>".encode()),
        "`/health`": Call("GET /health"),
    }


def heavy_calls(examples: Sequence[Example]) -> dict[str, Call]:
    room, count = limits.MAX_BODY_BYTES, limits.MAX_REQUESTS
    text, (one, *_) = text_of(examples, room), requests(examples)
    short = list(islice(cycle(requests(examples)), count))
    size = int(0.97 * room / count) - 200
    long = [each | {"passage": text[index * size : (index + 1) * size]} for index, each in enumerate(short)]
    markup = text.replace("\n\n", "</p><p>").encode()[: room - 4].decode(errors="ignore").encode()
    passage = text[:MAX_PASSAGE_CHARACTERS]
    return {
        "The longest passage": Call("POST /answer", as_json(one | {"passage": passage})),
        "The largest file, of HTML": Call("POST /extract?name=a.html", markup),
        "The longest file with a question": Call("POST /ask-file?name=a.txt&question=Who+won", passage.encode()),
        "30 MB of `[]` in an unused key": Call(
            "POST /answer", as_json(one)[:-1] + b', "x": [' + b"[]," * 10**7 + b"0]}"
        ),
        "The longest list, of paragraphs": Call("POST /answer", as_json(short)),
        "The most answers, left after 10 s": Call(f"POST /answer?top_k={MAX_ANSWERS}", as_json(short), patience=10),
        "The largest list, left after 25 s": Call("POST /answer", as_json(long), patience=25),
        "A small file of much work, left after 10 s": Call("POST /extract?name=a.docx", word_file(10**6), patience=10),
        "The longest question": Call("POST /ask", as_json({"question": text[:MAX_QUESTION_CHARACTERS]})),
        "A question of 48 KB": Call("POST /answer", as_json(one | {"question": text[:48_000]})),
    }


async def repeat(port: int, call: Call, outcomes: Counter[str]) -> None:
    while True:
        connection = await connect(port)
        try:
            async with asyncio.timeout(call.patience):
                status, _ = await exchange(connection, call.route, call.body)
            outcomes[f"status {status}"] += 1
        except TimeoutError:
            outcomes["left"] += 1
        except (OSError, EOFError):
            outcomes["broken off"] += 1
        finally:
            connection[1].transport.abort()
        await asyncio.sleep(1)


async def stall(port: int, outcomes: Counter[str]) -> None:
    while True:
        await asyncio.sleep(random.random())
        incoming, outgoing = await connect(port)
        outgoing.write(head("POST /answer", 1000) + b"{")
        with suppress(OSError, EOFError):
            outcomes[f"status {int((await incoming.readuntil()).split()[1])}"] += 1
        outgoing.close()


def megabytes(server: psutil.Process) -> tuple[float, float]:
    """Of all its processes: with the libraries that they share counted once, and counted for each."""
    sizes = []
    for process in [server, *server.children(recursive=True)]:
        with suppress(psutil.Error):
            sizes.append(process.memory_info())
    total, shared = sum(size.rss for size in sizes), [size.shared for size in sizes]
    return (total - sum(shared) + max(shared)) / 1e6, total / 1e6


def load(port: int, pid: int, dev: str, seconds: float, barrier: Barrier) -> tuple[dict[str, Counter[str]], tuple]:
    """Runs in a process of its own, so that it does not delay the client that is timed."""
    calls, outcomes = heavy_calls(read_dataset(dev).examples), defaultdict(Counter)

    async def run() -> tuple[float, float]:
        clients = [repeat(port, call, outcomes[name]) for name, call in calls.items()]
        stalled = outcomes[f"{limits.MAX_CONNECTIONS} stalled uploads"]
        clients += [stall(port, stalled) for _ in range(limits.MAX_CONNECTIONS)]
        running, peak, end = asyncio.gather(*clients), (0.0, 0.0), time.monotonic() + seconds
        while time.monotonic() < end:
            peak = max(peak, megabytes(psutil.Process(pid)))
            await asyncio.wait([running], timeout=0.1)
        running.cancel()
        with suppress(asyncio.CancelledError):
            await running
        return peak

    barrier.wait()
    return outcomes, asyncio.run(run())


async def probe(port: int, examples: Sequence[Example], seconds: float) -> dict[str, list[float]]:
    """Each kind's times in milliseconds, one request at a time. A failure is NaN."""
    times, long_text, end = defaultdict(list), text_of(examples, 55_000), time.monotonic() + seconds
    connection = await connect(port)
    for example in cycle(random.Random(0).sample(examples, len(examples))):
        for name, call in ordinary_calls(example, long_text).items():
            await asyncio.sleep(_PAUSE_SECONDS)
            began = time.perf_counter()
            try:
                status, _ = await exchange(connection, call.route, call.body)
            except (OSError, EOFError):
                status, connection = 0, await connect(port)
            times[name].append(1000 * (time.perf_counter() - began) if status == 200 else np.nan)
        if time.monotonic() > end:
            break
    connection[1].close()
    return times


def main(args: argparse.Namespace) -> None:
    examples = read_dataset(args.dev).examples
    with tempfile.TemporaryDirectory() as folder:
        for number, text in enumerate(dict.fromkeys(example.passage for example in whole_articles(examples))):
            Path(folder, f"{number}.txt").write_text(text, encoding="utf-8")
        with served(folder, *["--accurate"] * args.accurate) as (port, pid):
            asyncio.run(probe(port, examples, 4))
            idle = asyncio.run(probe(port, examples, args.seconds / 3))
            idle_megabytes, _ = megabytes(psutil.Process(pid))
            with (
                multiprocessing.Manager() as manager,
                ProcessPoolExecutor(1, initializer=os.nice, initargs=[5]) as pool,
            ):
                barrier = manager.Barrier(2)
                loading = pool.submit(load, port, pid, args.dev, args.seconds, barrier)
                barrier.wait(timeout=120)
                loaded = asyncio.run(probe(port, examples, args.seconds))
                outcomes, peak = loading.result()

    print_header("Ordinary request", "Median, idle", "Loaded", "99th percentile, idle", "Loaded", "Ratio", "Failed")
    for name in idle:
        medians, tails = ([np.nanpercentile(times[name], share) for times in (idle, loaded)] for share in (50, 99))
        failed = f"{np.isnan(idle[name] + loaded[name]).sum()} of {len(idle[name] + loaded[name])}"
        print_row(name, *(f"{each:.1f} ms" for each in medians + tails), f"{tails[1] / tails[0]:.1f}x", failed)
    print_header("The load", "Outcomes")
    for name, counts in outcomes.items():
        print_row(name, ", ".join(f"{outcome}: {count}" for outcome, count in counts.items()) or "not yet done")
    print(f"\nMemory of all the server's processes: {idle_megabytes:.0f} MB idle, and {peak[0]:.0f} MB at its peak")
    print(f"With shared libraries counted for each process, that peak is {peak[1]:.0f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dev", help="SQuAD's dev file")
    parser.add_argument("--seconds", type=float, default=75, help="under load; a third as many are idle")
    parser.add_argument("--accurate", action="store_true")
    main(parser.parse_args())
