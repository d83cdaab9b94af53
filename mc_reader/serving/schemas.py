"""The OpenAPI description of `POST /answer`. Requests are checked by the code that checks files' lines."""

from typing import Any

from mc_reader import limits

MAX_BODY_BYTES = 32 * 2**20
MAX_REQUESTS = 2000
MAX_OPEN_REQUESTS = 512

_TOP_K = {"type": "integer", "minimum": 1, "maximum": limits.MAX_ANSWERS, "default": 1}
_ID = {"type": ["string", "number", "null"]}
_REQUEST = {
    "type": "object",
    "required": ["question", "passage"],
    "properties": {
        "question": {"type": "string", "maxLength": limits.MAX_QUESTION_CHARACTERS},
        "passage": {"type": "string", "maxLength": limits.MAX_PASSAGE_CHARACTERS, "description": "Or `context`."},
        "id": _ID,
    },
    "examples": [{"question": "Who built the mill?", "passage": "The mill was built by Ada Fenn in 1821."}],
}
_ANSWER = {
    "answer": {"type": "string", "description": "`passage[start:end]`; empty for no answer."},
    "start": {"type": "integer", "description": "In code points."},
    "end": {"type": "integer"},
    "score": {"type": "number", "description": "The probability that the answer is right."},
}
_RESULT = {
    "type": "object",
    "properties": {
        "id": _ID,
        **_ANSWER,
        "answers": {"type": "array", "items": {"type": "object", "properties": _ANSWER}},
    },
}
_ERROR = {"type": "object", "required": ["error"], "properties": {"id": _ID, "error": {"type": "string"}}}


def _json(description: str, *schemas: dict[str, Any]) -> dict[str, Any]:
    return {"description": description, "content": {"application/json": {"schema": {"anyOf": list(schemas)}}}}


ANSWER_OPERATION = {
    "parameters": [{"name": "top_k", "in": "query", "schema": _TOP_K, "description": "How many answers to give."}],
    "requestBody": {"required": True}
    | _json("One request, or a list.", _REQUEST, {"type": "array", "items": _REQUEST, "maxItems": MAX_REQUESTS}),
    "responses": {
        "200": _json(
            "One result, or a list with an error record in the place of each faulty request.",
            _RESULT,
            {"type": "array", "items": {"anyOf": [_RESULT, _ERROR]}},
        ),
        "413": _json(f"Over {MAX_BODY_BYTES:,} bytes or {MAX_REQUESTS:,} requests.", _ERROR),
        "422": _json("The request is faulty.", _ERROR),
    },
}
