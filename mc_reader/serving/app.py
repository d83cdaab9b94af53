"""The routes."""

import asyncio
import mimetypes
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from fastapi import FastAPI, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline
from pydantic import TypeAdapter, ValidationError
from starlette.exceptions import HTTPException

from mc_reader.collection.results import FileResult
from mc_reader.documents.kinds import BY_SUFFIX
from mc_reader.errors import InputError
from mc_reader.files import decode
from mc_reader.reading.options import Options
from mc_reader.reading.reader import Reader
from mc_reader.reading.results import Result
from mc_reader.serving import jobs, limits
from mc_reader.serving.access import Access, Gate
from mc_reader.serving.batcher import Batcher
from mc_reader.serving.exchanges import Exchanges, refusal
from mc_reader.serving.folder import ServedFolder
from mc_reader.serving.lanes import Lanes
from mc_reader.serving.messages import Asking, ExtractedText, Fault, Health, PassageQuestion, Question, Sources, Text
from mc_reader.serving.openapi import Description
from mc_reader.serving.questions import Questions, Settings, alone, listed, one_value, question_alone
from mc_reader.serving.replies import RefusedError, json_bytes
from mc_reader.serving.spool import Spool

_PAGE = Path(__file__).parent / "page"
_POLICY = {"Content-Security-Policy": "default-src 'self'; img-src data:; base-uri 'none'; form-action 'none'"}
_ASKING = {key: TypeAdapter(shape) for key, shape in Asking.__annotations__.items()}
_EXAMPLE = {"question": "Who built the mill?", "passage": "The mill was built by Ada Fenn in 1821."}
_FileName = Annotated[str, Query(description="The file's name, whose suffix gives its kind.")]


def create_app(reader: Reader, defaults: Options, access: Access, folder: ServedFolder | None = None) -> FastAPI:
    lanes, batcher = Lanes(reader, jobs.warm_up), Batcher(reader.answer_examples)
    exchange, description = Exchanges(), Description()

    one_thread = ThreadPoolExecutor(1)

    async def in_turn[T](work: Callable[[], T]) -> T:
        """One at a time, so that only one of the folder's documents is in memory."""
        return await asyncio.wrap_future(one_thread.submit(work))

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        lanes.start()
        yield
        lanes.stop()

    app = FastAPIOffline(
        title="mc-reader",
        summary="Finds the span of a text that answers a question.",
        version="1",
        redoc_url=None,
        static_url="/swagger",
        swagger_ui_parameters={"tryItOutEnabled": True},
        lifespan=lifespan,
        exception_handlers={HTTPException: _refuse_route, RequestValidationError: _refuse_address},
    )
    app.add_middleware(Gate, access=access)

    def settings_of(request: Request) -> Settings:
        query: dict[str, Any] = {key: text for key, text in request.query_params.items() if key in _ASKING}
        for key, text in query.items():
            with suppress(ValidationError):  # The text stays, and `Options` says what is wrong with it.
                query[key] = _ASKING[key].validate_python(text)
        return Settings(defaults=defaults, query=query)

    @app.post(
        "/answer",
        openapi_extra=description.operation(
            takes=PassageQuestion | list[PassageQuestion],
            example=_EXAMPLE,
            asking=True,
            gives=Result | list[Result | Fault],
        ),
    )
    async def answer(request: Request) -> Response:
        """Answers a question on a passage, or a list of them. In a list, a faulty request gets an error record."""

        async def work(body: Spool) -> bytes | Spool:
            settings = settings_of(request)
            if body.size <= limits.MAX_SHORT_BYTES:
                questions = Questions.parse(one_value(decode(bytes(body))), settings)
                if questions.answers_wanted() <= limits.MAX_SHORT_ANSWERS:
                    outcomes = await batcher.answer(questions.entries)
                    if questions.is_list:
                        return json_bytes([listed(outcome, index) for index, outcome in enumerate(outcomes)])
                    return json_bytes(alone(*outcomes))
            return await lanes.run(partial(jobs.answer, settings), body)

        return await exchange(request, limits.MAX_BODY_BYTES, work)

    @app.post("/extract", openapi_extra=description.operation(takes=bytes, gives=ExtractedText))
    async def extract(request: Request, name: _FileName) -> Response:
        """Gives the text of the file that is sent as the body."""
        return await exchange(request, limits.MAX_BODY_BYTES, partial(lanes.run, partial(jobs.extract, name)))

    @app.post("/ask-file", openapi_extra=description.operation(takes=bytes, asking=True, gives=FileResult))
    async def ask_file(request: Request, name: _FileName, question: str) -> Response:
        """Answers a question from the file that is sent as the body, with its place in that file."""

        async def work(body: Spool) -> Spool:
            asked = question_alone({"question": question}, settings_of(request))
            return await lanes.run(partial(jobs.ask_file, name, asked), body)

        return await exchange(request, limits.MAX_BODY_BYTES, work)

    @app.get("/sources", openapi_extra=description.operation(gives=Sources))
    async def sources(request: Request) -> Response:
        """Says what can be asked: the folder, if one is served, and the kinds of file."""

        async def work(_: Spool) -> bytes:
            summary = await in_turn(folder.summary) if folder else None
            return json_bytes(Sources(folder=summary, suffixes=list(BY_SUFFIX), max_bytes=limits.MAX_BODY_BYTES))

        return await exchange(request, 0, work)

    if folder:
        folder_batcher = Batcher(folder.answer)
        example = {"question": _EXAMPLE["question"]}

        @app.post(
            "/ask", openapi_extra=description.operation(takes=Question, example=example, asking=True, gives=FileResult)
        )
        async def ask(request: Request) -> Response:
            """Answers a question from the folder. Changed, new and deleted files are picked up first."""

            async def work(body: Spool) -> bytes:
                asked = question_alone(one_value(decode(bytes(body))), settings_of(request))
                return json_bytes(alone(*await folder_batcher.answer([asked])))

            return await exchange(request, limits.MAX_QUESTION_BYTES, work)

        @app.get("/document", openapi_extra=description.operation(gives=Text))
        async def document(
            request: Request, file: Annotated[str, Query(description="An answer's `file`.")]
        ) -> Response:
            """Gives the text of one of the folder's files."""
            return await exchange(request, 0, lambda _: in_turn(partial(folder.text_reply, file)))

    @app.get("/health", openapi_extra=description.operation(gives=Health) | {"security": []})
    async def health() -> Response:
        return Response(json_bytes(Health(status="ok")), media_type="application/json")

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return FileResponse(_PAGE / "index.html", headers=_POLICY)

    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may call it plain text, which no browser runs.
    app.mount("/page", StaticFiles(directory=_PAGE))
    description.add_to(app, needs_token=bool(access.token))
    return app


async def _refuse_route(request: Request, error: HTTPException) -> Response:
    response = refusal(RefusedError(f"{error.detail.lower()}; /docs lists the routes", error.status_code))
    response.headers.update(error.headers or {})
    return response


async def _refuse_address(_: Request, error: RequestValidationError) -> Response:
    return refusal(InputError("; ".join(f"the address needs ?{each['loc'][-1]}=..." for each in error.errors())))
