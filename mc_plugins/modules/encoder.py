"""What our encoders have in common, and how any encoder is fitted into a slot."""

from allennlp.common import Lazy
from allennlp.common.checks import ConfigurationError
from allennlp.modules import Seq2SeqEncoder
from overrides import overrides


class Encoder(Seq2SeqEncoder):
    """(batch, length, input_dim) and a mask -> (batch, length, output_dim). Padding affects no real position."""

    def __init__(self, input_dim: int, output_dim: int) -> None:
        super().__init__()
        check_sizes(type(self).__name__, input_dim=input_dim, output_dim=output_dim)
        self._input_dim, self._output_dim = input_dim, output_dim

    @overrides(check_signature=False)
    def get_input_dim(self) -> int:
        return self._input_dim

    @overrides(check_signature=False)
    def get_output_dim(self) -> int:
        return self._output_dim

    @overrides(check_signature=False)
    def is_bidirectional(self) -> bool:
        return True


def build_encoder(encoder: Lazy[Seq2SeqEncoder], input_dim: int, slot: str) -> Seq2SeqEncoder:
    """Stock recurrent encoders call the width `input_size`."""
    try:
        built = encoder.construct(input_dim=input_dim, input_size=input_dim)
    except (AssertionError, RuntimeError, TypeError, ValueError) as error:
        raise ConfigurationError(f"{slot}, whose input is {input_dim} wide, cannot be built: {error}") from error
    if built.get_input_dim() != input_dim:
        raise ConfigurationError(
            f"{slot} is set up for an input {built.get_input_dim()} wide, but gets one {input_dim} wide. "
            "Leave its input width out of the config."
        )
    return built


def check_sizes(owner: str, **sizes: int) -> None:
    for name, size in sizes.items():
        if size < 1:
            raise ConfigurationError(f"{owner}: {name} must be at least 1, not {size}")
