"""Closes the connections of clients that keep the server waiting. uvicorn alone would wait for them for ever."""

import asyncio
from http import HTTPStatus
from operator import attrgetter
from typing import Any

from uvicorn.protocols.http.h11_impl import H11Protocol

from mc_reader.serving import limits
from mc_reader.serving.replies import json_bytes


class Connection(H11Protocol):
    """While it is the client's turn, its time runs out. Each byte that it sends or takes buys a little more.

    It parses with h11, as httptools bounds neither the headers nor the requests that are sent ahead, and loses the body
    of a request that offers HTTP/2, as those of Java's client do.
    """

    _patient_until: float

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self._renew()
        self._watch()
        if len(self.connections) > limits.MAX_CONNECTIONS:
            waiting = [each for each in self.connections if isinstance(each, Connection) and each._waits_for_client()]
            slowest = min(waiting, key=attrgetter("_patient_until"))  # This one, if all others are being answered.
            slowest._refuse(503, f"the server is at its limit of {limits.MAX_CONNECTIONS} connections")

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)

    def data_received(self, data: Any) -> None:
        bought = self._patient_until + len(data) / limits.MIN_BYTES_A_SECOND
        self._patient_until = min(bought, self.loop.time() + limits.MAX_SILENT_SECONDS)
        super().data_received(data)

    def on_response_complete(self) -> None:
        self._renew()
        super().on_response_complete()

    def pause_writing(self) -> None:
        self._renew()
        super().pause_writing()

    def shutdown(self) -> None:
        """An upload is refused at once. Work that has begun gets a few seconds."""
        super().shutdown()
        uploading = self.cycle is not None and self.cycle.more_body and not self.cycle.response_started
        self.loop.call_later(0 if uploading else limits.MAX_STOPPING_SECONDS, self._refuse, 503, "the server stopped")

    def _unsupported_upgrade_warning(self) -> None:
        """An offer of HTTP/2 is no fault."""

    def _renew(self) -> None:
        self._patient_until = self.loop.time() + limits.MAX_SILENT_SECONDS

    def _waits_for_client(self) -> bool:
        cycle = self.cycle
        return cycle is None or cycle.more_body or cycle.response_complete or self.flow.write_paused

    def _watch(self) -> None:
        if not self._waits_for_client():
            self._renew()
        elif self.loop.time() >= self._patient_until:
            self._refuse(408, "the request was sent too slowly, or broke off")
            return
        self._timer: asyncio.TimerHandle = self.loop.call_at(self._patient_until, self._watch)

    def _refuse(self, status: int, message: str) -> None:
        """The app sees a client that has left, and stops its work."""
        self.connections.discard(self)
        if self.transport.get_write_buffer_size():  # Closing would wait for the client to take what is left.
            self.transport.abort()
        if not (self.transport.is_closing() or (self.cycle and self.cycle.response_started)):
            body = json_bytes({"error": message})
            head = f"HTTP/1.1 {status} {HTTPStatus(status).phrase}\r\ncontent-type: application/json\r\n"
            self.transport.write(f"{head}content-length: {len(body)}\r\nconnection: close\r\n\r\n".encode() + body)
        if self.cycle:
            self.cycle.disconnected = True
        self.transport.close()
