"""Questions on text of any length to what a network should read for them."""

from collections.abc import Sequence

from mc_reader.documents.plain import text_passages
from mc_reader.reading.asks import Ask
from mc_reader.reading.options import Options
from mc_reader.retrieval.retriever import SHORT_TEXT, Effort, Retrieved, retrieve

_PRIOR_WEIGHT = 1.5
"""From a sentence's log probability to the scale of a network's scores."""


def effort_for(options: Options) -> Effort:
    sentences = options.top_k // 2  # Each has several spans that do not overlap.
    return Effort(entries=max(Effort.entries, sentences), fewest_sentences=max(Effort.fewest_sentences, sentences))


def ask_of(question: str, retrieved: Retrieved) -> Ask:
    priors = retrieved.log_shares and [share * _PRIOR_WEIGHT for share in retrieved.log_shares]
    return Ask(question=question, passages=retrieved.passages, priors=priors, odds=retrieved.odds)


def asks_of(pairs: Sequence[tuple[str, str]], effort: Effort) -> list[Ask]:
    """For each (question, text). Each text is prepared once, and a short one is given whole."""
    by_text: dict[str, list[int]] = {}
    for index, (_, text) in enumerate(pairs):
        by_text.setdefault(text, []).append(index)
    asks: dict[int, Ask] = {}
    for text, indices in by_text.items():
        questions, passages = [pairs[index][0] for index in indices], text_passages(text)
        if len(text) <= SHORT_TEXT:
            made = [Ask(question=question, passages=passages) for question in questions]
        else:
            made = list(map(ask_of, questions, retrieve(questions, [passages], effort)))
        asks.update(zip(indices, made, strict=True))
    return [asks[index] for index in range(len(pairs))]
