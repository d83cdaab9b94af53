"""What a `Reader` needs of a trained network, whether torch or onnxruntime runs it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Protocol

from numpy.typing import NDArray

from mc_reader.reading.ranking import Calibration
from mc_reader.text.tokenizer import Tokenizer
from mc_reader.text.tokens import Tokens
from mc_reader.text.windows import Windowing

if TYPE_CHECKING:
    from mc_reader.reading.skimming import Skimming


class Network(Protocol):
    tokenizer: Tokenizer
    windowing: Windowing
    calibration: Calibration
    skimming: "Skimming | None"
    batch_tokens: int
    """How many passage tokens to give it at a time."""
    threads: int
    """How many batches to give it side by side."""

    def encode(self, passages: Sequence[Tokens], alone: bool = False) -> Any:
        """The part of the work that does not depend on the question. `alone`: no other batch runs beside it."""

    def score(
        self, encoded: Any, rows: Sequence[int], questions: Sequence[Tokens], alone: bool = False
    ) -> tuple[NDArray, NDArray]:
        """Start and end scores, (questions, length), with each question asked of that row of `encoded`."""
