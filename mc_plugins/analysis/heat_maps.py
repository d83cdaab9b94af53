"""Where a model looks. Any part with a `heat_map` method, which takes the arguments of its `forward`, is shown."""

from collections.abc import Iterator
from typing import Any

from mc_plugins.analysis import plots
from mc_plugins.modules.passage_filter import PassageFilter
from mc_plugins.modules.question_attention import QuestionAttention
from mc_plugins.predictors.archive_network import ArchiveNetwork
from mc_reader.datasets.example import Example
from mc_reader.text.windowed_text import WindowedText

_TOKENS_SHOWN = 60


def heat_maps(network: ArchiveNetwork, example: Example) -> Iterator[tuple[str, bytes]]:
    """(title, image). The model reads the answer's whole window; the tokens around the answer are shown."""
    passage, question = network.tokenizer([example.passage, example.question])
    answer = passage.covering(example.answers[0].start, example.answers[0].end)[0] if example.answers else 0
    document = WindowedText([passage], network.windowing)
    window = document.windows[document.owner(answer)]
    begin = max(min(answer - window.offset - _TOKENS_SHOWN // 2, len(window.tokens) - _TOKENS_SHOWN), 0)
    shown = slice(begin, min(begin + _TOKENS_SHOWN, len(window.tokens)))
    words = window.tokens[shown].words()
    maps: list[tuple[Any, Any]] = []
    hooks = [
        part.register_forward_hook(lambda part, inputs, _: maps.append((part, part.heat_map(*inputs)[0].cpu().numpy())))
        for part in network.model.modules()
        if hasattr(part, "heat_map")
    ]
    try:
        network.score(network.encode([window.tokens]), [0], [question])
    finally:
        for hook in hooks:
            hook.remove()
    for part, values in maps:
        if isinstance(part, PassageFilter | QuestionAttention):
            title = "Relevancy" if isinstance(part, PassageFilter) else "Attention to the question"
            yield title, plots.heat_map(values[shown, : len(question)].T, question.words(), words)
        elif len(values) >= len(window.tokens):
            yield "Self-attention, from each row to the columns", plots.heat_map(values[shown, shown], words, words)
