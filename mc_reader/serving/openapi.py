"""Describes a route by the types of its JSON. Routes read their own bodies, so FastAPI cannot see those."""

from typing import Any

from fastapi import FastAPI
from pydantic import ConfigDict, TypeAdapter

from mc_reader import limits
from mc_reader.serving.limits import MAX_REQUESTS
from mc_reader.serving.messages import Asking, Fault

_LIMITS: dict[str, dict[str, Any]] = {
    "top_k": {"minimum": 1, "maximum": limits.MAX_ANSWERS},
    "min_score": {"minimum": 0, "maximum": 1},
    "question": {"minLength": 1, "maxLength": limits.MAX_QUESTION_CHARACTERS},
    "passage": {"minLength": 1, "maxLength": limits.MAX_PASSAGE_CHARACTERS},
}
_FAULTS = {
    "413": f"The request is too large: in bytes, in its need of memory or time, or as a list of over {MAX_REQUESTS:,}.",
    "422": "The request is faulty.",
    "default": "The request was refused, or failed.",
}
_DOCSTRINGS = ConfigDict(use_attribute_docstrings=True)


class Description:
    def __init__(self) -> None:
        self._schemas: dict[str, Any] = {}

    def operation(self, *, gives: Any, takes: Any = None, example: Any = None, asking: bool = False) -> dict[str, Any]:
        """`takes` is `bytes` for a file. With `asking`, the keys of `Asking` may also stand in the address."""
        replies = {"200": ("The result.", gives)} | {status: (text, Fault) for status, text in _FAULTS.items()}
        operation: dict[str, Any] = {
            "responses": {
                status: {"description": text, "content": {"application/json": {"schema": self._schema(shape)}}}
                for status, (text, shape) in replies.items()
            }
        }
        if takes is bytes:
            content = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}
            operation["requestBody"] = {"required": True, "content": content}
        elif takes:
            content = {"application/json": {"schema": self._schema(takes, given=True), "example": example}}
            operation["requestBody"] = {"required": True, "content": content}
        if asking:
            self._schema(Asking, given=True)
            operation["parameters"] = [
                {"name": name, "in": "query", "description": schema["description"], "schema": schema}
                for name, schema in self._schemas.pop(Asking.__name__)["properties"].items()
            ]
        return operation

    def add_to(self, app: FastAPI, needs_token: bool) -> None:
        """Call it once the app has all its routes."""
        document = app.openapi()
        document["components"] = {"schemas": self._schemas}
        if needs_token:
            document["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
            document["security"] = [{"token": []}]
        app.openapi = lambda: document  # type: ignore[method-assign]

    def _schema(self, shape: Any, given: bool = False) -> dict[str, Any]:
        # In a list, because pydantic takes no config for a bare TypedDict.
        schema = TypeAdapter(list[shape], config=_DOCSTRINGS).json_schema(ref_template="#/components/schemas/{model}")
        for name, definition in schema.get("$defs", {}).items():
            for key in definition["properties"].keys() & _LIMITS.keys() if given else ():
                definition["properties"][key] |= _LIMITS[key]
            self._schemas[name] = definition
        return schema["items"]
