"""Reads and runs an exported folder, with onnxruntime, tokenizers and NumPy alone."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mc_reader.reading.graph import Graph, threads_to_use
from mc_reader.reading.model_files import model_file, reading_model, settings_of
from mc_reader.reading.ranking import Calibration
from mc_reader.reading.skimming import Skimming, sentence_numbers
from mc_reader.text.features import FEATURES, padded
from mc_reader.text.tokenizer import Tokenizer
from mc_reader.text.tokens import Tokens
from mc_reader.text.windows import Windowing

FORMAT_VERSION = 1
SETTINGS = "reader.json"
TOKENIZER = "tokenizer.json"
WORDS = "words.txt"
WEIGHTS = "weights.safetensors"
ENCODER, SCORER, SKIMMER = "encoder.onnx", "scorer.onnx", "skimmer.onnx"
ASKED = "question_"
"""Starts the names of the question's inputs, in a graph that also takes the passage's."""
ENCODED = ("ids", "mask", "vectors", "states")


def table_name(index: int) -> str:
    """A frozen table is a file, and an input of each graph, so that it is stored once and mapped into memory."""
    return f"table_{index}"


def load_tables(folder: Path) -> dict[str, NDArray]:
    with reading_model(folder):
        names = map(table_name, range(_settings(folder)["tables"]))
        return {name: np.load(model_file(folder, f"{name}.npy"), mmap_mode="r", allow_pickle=False) for name in names}


def load_layers(folder: Path) -> dict[str, Any]:
    """What the model's config had in its slots, for fine-tuning."""
    with reading_model(folder):
        return dict(_settings(folder).get("layers", {}))


def load_weights(folder: Path) -> dict[str, NDArray]:
    """The model's state dict, for fine-tuning."""
    from safetensors.numpy import load_file

    with reading_model(folder):
        _settings(folder)
        return load_file(model_file(folder, WEIGHTS))


class ExportedNetwork:
    """Batches run side by side, each on one thread. A batch `alone` takes two: its layers are too small for more."""

    batch_tokens = 1024

    def __init__(self, folder: Path, threads: int | None = None) -> None:
        self.threads = threads_to_use(threads)
        self._folder = folder
        self._tables = load_tables(folder)
        with reading_model(folder):
            settings = _settings(folder)
            self.tokenizer = Tokenizer(model_file(folder, TOKENIZER).read_text(encoding="utf-8"))
            self.windowing = Windowing(**settings["windowing"])
            self.calibration = Calibration(**settings["calibration"])
            self._features = {name: FEATURES[name] for name in settings["features"]}
            words = model_file(folder, WORDS).read_bytes().decode().split("\n") if "words" in self._features else ()
            self._words = {word: index for index, word in enumerate(words)}
            self.encoder, self.scorer = (
                Graph(model_file(folder, name), min(self.threads, 2)) for name in (ENCODER, SCORER)
            )
            self.skimming = None
            if skimming := settings.get("skimming"):
                self._skimmer = Graph(model_file(folder, SKIMMER))
                self.skimming = Skimming(log_probabilities=self._skim, **skimming)

    def encode(self, passages: Sequence[Tokens], alone: bool = False) -> dict[str, NDArray]:
        with reading_model(self._folder):
            return self.encoder(self._inputs(passages), alone)

    def score(
        self, encoded: dict[str, NDArray], rows: Sequence[int], questions: Sequence[Tokens], alone: bool = False
    ) -> Any:
        with reading_model(self._folder):
            passages = {name: array.take(rows, axis=0) for name, array in encoded.items()}
            scores = self.scorer(self._inputs(questions) | passages, alone)
            return scores["start"], scores["end"]

    def _skim(self, passages: Sequence[Tokens], questions: Sequence[Tokens]) -> NDArray:
        asked = {ASKED + name: array for name, array in self._inputs(questions).items()}
        with reading_model(self._folder):
            return self._skimmer(self._inputs(passages) | asked | {"sentences": sentence_numbers(passages)})["scores"]

    def _inputs(self, texts: Sequence[Tokens]) -> dict[str, NDArray]:
        return self._tables | {
            name: padded([feature(text, self._words) for text in texts]) for name, feature in self._features.items()
        }


def _settings(folder: Path) -> dict[str, Any]:
    return settings_of(folder, SETTINGS, FORMAT_VERSION)
