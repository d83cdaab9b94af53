"""The predictor."""

from typing import Any

from allennlp.common import JsonDict
from allennlp.data import DatasetReader, Instance
from allennlp.data.fields import IndexField
from allennlp.models import Model
from allennlp.predictors import Predictor
from overrides import overrides
from torch import Tensor
from torch.utils.hooks import RemovableHandle

from mc_plugins.data.rows import NO_ANSWER
from mc_plugins.data.tokens_field import UnpaddedField
from mc_plugins.predictors.archive_network import ArchiveNetwork
from mc_reader.datasets.requests import Request, parse_request
from mc_reader.reading.options import Options
from mc_reader.reading.reader import Reader
from mc_reader.reading.results import Result


@Predictor.register("mc_reader")
class ReaderPredictor(Predictor):
    """`{"passage", "question", optional "id"}` -> a `Reader`'s result, plus `best_span_str` as stock BiDAF has it."""

    def __init__(self, model: Model, dataset_reader: DatasetReader, frozen: bool = True, top_k: int = 1) -> None:
        super().__init__(model, dataset_reader, frozen)
        self.reader = Reader(ArchiveNetwork(model, dataset_reader))
        self.options = Options(top_k=top_k)

    def predict(self, question: str, passage: str) -> JsonDict:
        return self.predict_json({"question": question, "passage": passage})

    @overrides(check_signature=False)
    def predict_json(self, inputs: JsonDict) -> JsonDict:
        return self.predict_batch_json([inputs])[0]

    @overrides(check_signature=False)
    def predict_batch_json(self, inputs: list[JsonDict]) -> list[JsonDict]:
        return _with_best_span(self.reader.answer_batch(inputs, self.options.top_k))

    def predict_requests(self, requests: list[Request]) -> list[JsonDict]:
        return _with_best_span(self.reader.answer_examples(requests, self.options))

    @overrides(check_signature=False)
    def predict_instance(self, instance: Instance) -> JsonDict:
        return self.predict_batch_instance([instance])[0]

    @overrides(check_signature=False)
    def predict_batch_instance(self, instances: list[Instance]) -> list[JsonDict]:
        examples = [instance["metadata"].metadata.example for instance in instances]
        return self.predict_requests(
            [Request(id=each.id or None, passage=each.passage, question=each.question) for each in examples]
        )

    @overrides(check_signature=False)
    def _json_to_instance(self, json_dict: JsonDict) -> Instance:
        example = parse_request(json_dict)
        return self._dataset_reader.text_to_instance(example.question, example.passage)

    @overrides(check_signature=False)
    def predictions_to_labeled_instances(self, instance: Instance, outputs: dict[str, Any]) -> list[Instance]:
        """For AllenNLP Interpret: the instance with the model's own answer as its label."""
        (result,) = self.predict_batch_instance([instance])
        texts = {
            name: UnpaddedField(instance[name].source, instance[name].token_indexers)
            for name in ("passage", "question")
        }
        passage = texts["passage"]
        first, last = passage.source.covering(result["start"], result["end"]) if result["answer"] else (NO_ANSWER,) * 2
        span = {"span_start": IndexField(first, passage), "span_end": IndexField(last, passage)}
        return [Instance({**instance.fields, **texts, **span})]

    @overrides(check_signature=False)
    def _register_embedding_gradient_hooks(self, embedding_gradients: list[Tensor]) -> list[RemovableHandle]:
        """No gradient would flow back to the vectors of a frozen table."""

        def followed(_module: object, _inputs: object, vectors: Tensor) -> Tensor:
            return vectors.requires_grad_().clone()

        handle = self.get_interpretable_layer().register_forward_hook(followed)
        return [handle, *super()._register_embedding_gradient_hooks(embedding_gradients)]


def _with_best_span(results: list[Result]) -> list[dict[str, Any]]:
    return [{**result, "best_span_str": result["answer"]} for result in results]
