"""F1 and speed of the Haystack component, behind Haystack's own BM25 retriever over all passages of each file.

python -m benchmarks.haystack_pipeline dev-v1.1.json
"""

import argparse
import os
import time
from dataclasses import replace
from statistics import fmean

from mc_reader.datasets.dataset import read_dataset
from mc_reader.datasets.squad_scores import score_example


def measure(files: list[str], count: int, retrieved: int) -> None:
    from haystack import Document
    from haystack.components.retrievers.in_memory import InMemoryBM25Retriever
    from haystack.document_stores.in_memory import InMemoryDocumentStore

    from mc_reader.integrations.haystack import ExtractiveReader

    asked = []
    for file in files:
        examples = [example for example in read_dataset(file).examples if example.answers]
        store = InMemoryDocumentStore()
        store.write_documents([Document(content=text) for text in dict.fromkeys(each.passage for each in examples)])
        retriever = InMemoryBM25Retriever(store, top_k=retrieved)
        sample = examples[:: max(len(examples) // count, 1)][:count]
        asked += [(example, retriever.run(example.question)["documents"]) for example in sample]
    reader = ExtractiveReader(top_k=1, no_answer=False)
    reader.warm_up()
    unranked = [(example, [replace(each, score=None) for each in found]) for example, found in asked]
    for name, pairs in (("With the retriever's ranks", asked), ("Without them", unranked)):
        began = time.perf_counter()
        answers = [reader.run(example.question, found)["answers"] for example, found in pairs]
        milliseconds = 1000 * (time.perf_counter() - began) / len(pairs)
        texts = [(best[0].data or "") if best else "" for best in answers]
        f1 = fmean(score_example(text, example, False)[1] for text, (example, _) in zip(texts, pairs, strict=True))
        print(f"{name}: F1 {100 * f1:.1f} on {len(pairs):,} questions, {milliseconds:.0f} ms each in the reader")


if __name__ == "__main__":
    os.environ["HAYSTACK_TELEMETRY_ENABLED"] = "False"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", help="labelled files")
    parser.add_argument("--questions", type=int, default=500, help="for each file")
    parser.add_argument("--documents", type=int, default=10, help="how many the retriever hands on")
    args = parser.parse_args()
    measure(args.files, args.questions, args.documents)
