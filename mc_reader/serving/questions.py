"""A body to the questions that it asks, and those to their results. A fault stays with the question that has it."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from mc_reader.datasets.fields import PASSAGE, QUESTION, as_fields, missing_field, wrong_type
from mc_reader.datasets.json_values import json_values
from mc_reader.datasets.requests import Request, parse_request
from mc_reader.errors import InputError
from mc_reader.reading.options import Options
from mc_reader.serving.limits import MAX_REQUESTS, MAX_SHORT_ANSWERS
from mc_reader.serving.messages import Asking, Fault
from mc_reader.serving.replies import RefusedError, as_refusal

type AnswerMany = Callable[[list[Request], Options], Sequence[Any]]


class Asked(NamedTuple):
    request: Request
    options: Options


@dataclass(frozen=True, kw_only=True)
class Settings:
    """What the address says counts first, then what the request says, then the server's flags."""

    defaults: Options
    query: Mapping[str, Any]

    def options(self, record: Mapping[str, Any]) -> Options:
        given = [
            {key: each[key] for key in Asking.__annotations__ if each.get(key) is not None}
            for each in (record, self.query)
        ]
        chosen: dict[str, Any] = {}
        for each in given:
            # These two are one choice, so either of them replaces an earlier one.
            if "min_score" in each:
                chosen["always_answer"] = False
            if each.get("always_answer"):
                chosen["min_score"] = None
            chosen |= each
        for key, value in chosen.items():
            if isinstance(value, bool) != (Asking.__annotations__[key] is bool):
                raise wrong_type(value, key, "a number" if isinstance(value, bool) else "true or false")
        return replace(self.defaults, **chosen)


@dataclass(frozen=True, kw_only=True)
class Questions:
    entries: list[Asked | InputError]
    is_list: bool

    @classmethod
    def parse(cls, value: object, settings: Settings) -> "Questions":
        if not isinstance(value, list):
            return cls(entries=[_entry(value, settings)], is_list=False)
        settings.options({})  # A fault in the address is the whole list's.
        if len(value) > MAX_REQUESTS:
            raise RefusedError(f"the list is over the limit of {MAX_REQUESTS:,} requests", 413)
        return cls(entries=[_entry(record, settings) for record in value], is_list=True)

    def answers_wanted(self) -> int:
        return sum(entry.options.top_k for entry in self.entries if isinstance(entry, Asked))


def one_value(text: str) -> object:
    values = json_values(text)
    first = next(values, None)
    if first is None or next(values, None):
        raise InputError("the body must be one JSON object, or one list of them")
    return first[1]


def question_alone(value: object, settings: Settings) -> Asked:
    """For a route that has its own text to ask."""
    fields = as_fields(value, "the body")
    if not fields.keys().isdisjoint(PASSAGE):
        raise InputError("this route asks the folder; send a passage to /answer")
    if fields.keys().isdisjoint(QUESTION):
        raise missing_field(fields, QUESTION)
    asked: Asked = alone(_entry(fields | {"passage": "any text"}, settings))
    if asked.options.top_k > MAX_SHORT_ANSWERS:
        raise InputError(f"top_k is over this route's limit of {MAX_SHORT_ANSWERS}")
    return asked


def answer_each(answer: AnswerMany, entries: Sequence[Asked | InputError]) -> list[Any]:
    """A result or an `InputError` for each. Those with the same options are answered together."""
    outcomes: list[Any] = list(entries)
    groups: defaultdict[Options, dict[int, Request]] = defaultdict(dict)
    for index, entry in enumerate(entries):
        if isinstance(entry, Asked):
            groups[entry.options][index] = entry.request
    for options, requests in groups.items():
        for index, outcome in zip(requests, _isolated(answer, list(requests.values()), options), strict=True):
            outcomes[index] = outcome
    return outcomes


def listed(outcome: Any, index: int) -> Any:
    """In a list, a fault is a record."""
    return Fault(id=outcome.id, error=f"request {index}: {outcome}") if isinstance(outcome, InputError) else outcome


def alone(outcome: Any) -> Any:
    if isinstance(outcome, InputError):
        raise outcome
    return outcome


def _entry(record: object, settings: Settings) -> Asked | InputError:
    try:
        request = parse_request(record)
    except InputError as error:
        return error
    try:
        return Asked(request, settings.options(as_fields(record, "a request")))
    except InputError as error:
        return error.of_request(request.id)


def _isolated(answer: AnswerMany, requests: list[Request], options: Options) -> Sequence[Any]:
    try:
        return answer(requests, options)
    except Exception as error:
        if len(requests) == 1:
            return [as_refusal(error).of_request(requests[0].id)]
    return [outcome for request in requests for outcome in _isolated(answer, [request], options)]
