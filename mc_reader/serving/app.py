"""The routes."""

import asyncio
import json
from pathlib import Path
from typing import Any

from mc_reader.datasets.json_values import json_values
from mc_reader.datasets.requests import parse_request
from mc_reader.documents.extraction import read_document
from mc_reader.errors import InputError
from mc_reader.extras import needing
from mc_reader.files import decode, file_error
from mc_reader.reading.options import Options
from mc_reader.reading.reader import Reader
from mc_reader.serving.batcher import Batcher
from mc_reader.serving.schemas import ANSWER_OPERATION, MAX_BODY_BYTES, MAX_REQUESTS

_PAGE = Path(__file__).parent / "page"
_POLICY = {"Content-Security-Policy": "default-src 'self'; img-src data:"}


class _TooLargeError(InputError):
    pass


def create_app(reader: Reader) -> Any:
    with needing("serve"):
        from fastapi import FastAPI, Request, Response
        from fastapi.responses import FileResponse
        from fastapi.staticfiles import StaticFiles

    app = FastAPI(title="mc-reader", summary="Finds the span of a passage that answers a question.", redoc_url=None)
    batcher = Batcher(reader)
    one_extraction = asyncio.Lock()  # PDFium must not be called from two threads at once.

    def respond(value: Any, status: int = 200) -> Response:
        return Response(json.dumps(value), status, media_type="application/json")

    @app.exception_handler(InputError)
    async def refuse(_: Request, error: InputError) -> Response:
        return respond({"error": str(error)}, 413 if isinstance(error, _TooLargeError) else 422)

    @app.post("/answer", openapi_extra=ANSWER_OPERATION)
    async def answer(request: Request) -> Response:
        """Answers one request, or a list of them."""
        body = await _body(request)
        return respond(await _answer(batcher, body, request.query_params.get("top_k")))

    @app.post("/extract")
    async def extract_text(request: Request, name: str) -> Response:
        """The body is a text, Markdown, HTML or PDF file of that name. Gives `{"text": ...}`."""
        body = await _body(request)
        async with one_extraction:
            document = await asyncio.to_thread(read_document, name, body)
        if not document.text:
            raise file_error(name, "; ".join(document.notices))
        return respond({"text": document.text})

    @app.get("/health")
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return FileResponse(_PAGE / "index.html", headers=_POLICY)

    app.mount("/page", StaticFiles(directory=_PAGE))
    return app


async def _body(request: Any) -> bytes:
    size, chunks = 0, []
    if int(request.headers.get("content-length", 0)) <= MAX_BODY_BYTES:
        async for chunk in request.stream():
            chunks.append(chunk)
            size += len(chunk)
            if size > MAX_BODY_BYTES:
                break
        else:
            return b"".join(chunks)
    raise _TooLargeError(f"the body is over the limit of {MAX_BODY_BYTES:,} bytes")


async def _answer(batcher: Batcher, body: bytes, top_k_text: str | None) -> Any:
    values = [value for _, value in json_values(decode(body))]
    if len(values) != 1:
        raise InputError("the body must be one JSON object, or one list of them")
    value: Any = values[0]
    top_k: Any = value.get("top_k", 1) if isinstance(value, dict) else 1
    if top_k_text is not None:
        top_k = int(top_k_text) if top_k_text.isdecimal() and len(top_k_text) < 10 else top_k_text
    Options(top_k=top_k)
    if not isinstance(value, list):
        parse_request(value)
        return (await batcher.answer([value], top_k, len(body)))[0]
    if len(value) > MAX_REQUESTS:
        raise _TooLargeError(f"the list is over the limit of {MAX_REQUESTS:,} requests")
    faults = {}
    for index, record in enumerate(value):
        try:
            parse_request(record)
        except InputError as error:
            faults[index] = {"id": error.id, "error": f"request {index}: {error}"}
    good = [record for index, record in enumerate(value) if index not in faults]
    results = iter(await batcher.answer(good, top_k, len(body)))
    return [faults.get(index) or next(results) for index in range(len(value))]
