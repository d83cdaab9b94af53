"""The predictor."""

from typing import Any

from allennlp.common import JsonDict
from allennlp.data import DatasetReader, Instance
from allennlp.models import Model
from allennlp.predictors import Predictor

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

    def predict_json(self, inputs: JsonDict) -> JsonDict:
        return self.predict_batch_json([inputs])[0]

    def predict_batch_json(self, inputs: list[JsonDict]) -> list[JsonDict]:
        return _with_best_span(self.reader.answer_batch(inputs, self.options.top_k))

    def predict_requests(self, requests: list[Request]) -> list[JsonDict]:
        return _with_best_span(self.reader.answer_examples(requests, self.options))

    def predict_instance(self, instance: Instance) -> JsonDict:
        return self.predict_batch_instance([instance])[0]

    def predict_batch_instance(self, instances: list[Instance]) -> list[JsonDict]:
        examples = [instance["metadata"].metadata.example for instance in instances]
        return self.predict_requests(
            [Request(id=each.id or None, passage=each.passage, question=each.question) for each in examples]
        )

    def _json_to_instance(self, json_dict: JsonDict) -> Instance:
        example = parse_request(json_dict)
        return self._dataset_reader.text_to_instance(example.question, example.passage)


def _with_best_span(results: list[Result]) -> list[dict[str, Any]]:
    return [{**result, "best_span_str": result["answer"]} for result in results]
