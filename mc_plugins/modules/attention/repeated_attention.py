"""Attention to the question in several rounds."""

from allennlp.common import Lazy
from allennlp.common.checks import ConfigurationError
from allennlp.modules import Seq2SeqEncoder
from overrides import overrides
from torch import Tensor, nn

from mc_plugins.modules.encoded_text import EncodedText
from mc_plugins.modules.encoder import build_encoder
from mc_plugins.modules.question_attention import QuestionAttention


@QuestionAttention.register("repeated")
class RepeatedAttention(QuestionAttention):
    """`attention`, then `between` and `attention` again for each further round. Each round has weights of its own."""

    def __init__(
        self, input_dim: int, attention: Lazy[QuestionAttention], between: Lazy[Seq2SeqEncoder], rounds: int = 2
    ) -> None:
        super().__init__()
        if rounds < 1:
            raise ConfigurationError(f"repeated: rounds must be at least 1, not {rounds}")
        built = [attention.construct(input_dim=input_dim) for _ in range(rounds)]
        self.rounds, self._output_dim = nn.ModuleList(built), built[0].get_output_dim()
        encoders = [build_encoder(between, self._output_dim, "between") for _ in range(rounds - 1)]
        if any(encoder.get_output_dim() != input_dim for encoder in encoders):
            raise ConfigurationError(f"repeated: between must give {input_dim} values a token, as the question has")
        self.between = nn.ModuleList(encoders)

    @overrides(check_signature=False)
    def get_output_dim(self) -> int:
        return self._output_dim

    @overrides(check_signature=False)
    def forward(self, passage: EncodedText, question: EncodedText) -> Tensor:
        states = self.rounds[0](passage, question)
        for encoder, attention in zip(self.between, self.rounds[1:], strict=True):
            states = attention(passage._replace(states=encoder(states, passage.mask)), question)
        return states
