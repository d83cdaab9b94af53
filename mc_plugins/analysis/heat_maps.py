"""Where a model looks. Any part with a `heat_map` method, which takes the arguments of its `forward`, is shown."""

from collections.abc import Iterator, Sequence
from typing import Any

from allennlp.models import Model

from mc_plugins.analysis import plots
from mc_plugins.analysis.runs import ARCHIVE, System
from mc_plugins.models.bidaf import Bidaf
from mc_plugins.modules.passage_filter import PassageFilter
from mc_plugins.modules.question_attention import QuestionAttention
from mc_plugins.predictors.archive_network import ArchiveNetwork
from mc_reader.datasets.example import Example
from mc_reader.text.windowed_text import WindowedText

_TOKENS_SHOWN = 40
_MOST_SYSTEMS = 6


def heat_map_sections(systems: Sequence[System], examples: Sequence[Example]) -> list[dict[str, Any]]:
    """For the first few systems that are of our own model and still have their archive."""
    archives = {each.name: path for each in systems if (path := each.beside(ARCHIVE)) and _has_slots(each)}
    sections = []
    for name, path in list(archives.items())[:_MOST_SYSTEMS]:
        network = ArchiveNetwork.load(path)
        for example in examples:
            if drawn := list(heat_maps(network, example)):
                sections.append({"name": name, "question": example.question, "plots": drawn})
    return sections


def heat_maps(network: ArchiveNetwork, example: Example) -> Iterator[tuple[str, str]]:
    """(title, plot). The model reads the answer's whole window; the tokens around the answer are shown."""
    passage, question = network.tokenizer([example.passage, example.question])
    first, last = passage.covering(example.answers[0].start, example.answers[0].end) if example.answers else (0, -1)
    document = WindowedText(passage, network.windowing)
    window = document.windows[document.owner(first)]
    lead_in = max(_TOKENS_SHOWN - (last + 1 - first), 0) // 2
    begin = max(min(first - window.offset - lead_in, len(window.tokens) - _TOKENS_SHOWN), 0)
    shown = slice(begin, min(begin + _TOKENS_SHOWN, len(window.tokens)))
    words = window.tokens[shown].words()
    gold = range(first - window.offset - begin, min(last + 1 - window.offset - begin, len(words)))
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
            yield title, plots.heat_map(values[shown, : len(question)], words, question.words(), gold, square=False)
        elif len(values) >= len(window.tokens):
            title = "Self-attention, from each row to the columns"
            yield title, plots.heat_map(values[shown, shown], words, words, gold, square=True)


def _has_slots(system: System) -> bool:
    """A baseline's model has none. One that is not registered needs --include-package, and loading will say so."""
    kind = system.config["model"].get("type")
    return kind not in Model.list_available() or issubclass(Model.resolve_class_name(kind)[0], Bidaf)
