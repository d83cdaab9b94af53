"""One request from its first byte to its reply: takes the body, runs the work, and stops if the client leaves."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response, StreamingResponse

from mc_reader.serving import limits
from mc_reader.serving.replies import RefusedError, as_refusal, json_bytes
from mc_reader.serving.spool import CHUNK_BYTES, Spool

type Work = Callable[[Spool], Coroutine[Any, Any, bytes | Spool]]
"""From a body to the JSON of its reply."""
_JSON = "application/json"


class Exchanges:
    def __init__(self) -> None:
        self._waiting_bytes = 0

    async def __call__(self, request: Request, max_bytes: int, work: Work) -> Response:
        body = Spool()
        try:
            await self._receive(request, max_bytes, body)
            reply = await _unless_client_leaves(request, work(body))
        except ClientDisconnect:
            return Response(status_code=400)  # Nobody gets it.
        except Exception as error:
            return refusal(error)
        finally:
            self._waiting_bytes -= body.size
            if body.size > CHUNK_BYTES:  # Freeing a large file takes milliseconds.
                asyncio.get_running_loop().run_in_executor(None, body.close)
        if isinstance(reply, Spool) and reply.size > CHUNK_BYTES:
            return StreamingResponse(reply, media_type=_JSON, headers={"Content-Length": str(reply.size)})
        return Response(bytes(reply), media_type=_JSON)

    async def _receive(self, request: Request, max_bytes: int, body: Spool) -> None:
        def check(size: int) -> None:
            if size > max_bytes:
                raise RefusedError(f"the body is over the limit of {max_bytes:,} bytes", 413)

        check(int(request.headers.get("content-length", 0)))
        async for chunk in request.stream():
            size = body.size + len(chunk)
            check(size)
            if size > CHUNK_BYTES and self._waiting_bytes > limits.MAX_WAITING_BYTES:
                raise RefusedError("too many large requests are waiting; try again later", 503)
            body.write(chunk)
            self._waiting_bytes += len(chunk)


def refusal(error: Exception) -> Response:
    refused = as_refusal(error)
    return Response(json_bytes({"error": str(refused)}), refused.status, media_type=_JSON)


async def _unless_client_leaves(request: Request, work: Coroutine[Any, Any, bytes | Spool]) -> bytes | Spool:
    """Once the body is read, the only message that can still come is that the client has left."""
    working, leaving = asyncio.ensure_future(work), asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait([working, leaving], return_when=asyncio.FIRST_COMPLETED)
        if not working.done():
            raise ClientDisconnect
        return working.result()
    finally:
        working.cancel()
        leaving.cancel()
