"""The console's server. It listens on this machine only, and answers only its own page."""

import contextlib
import functools
import socket
import warnings
from collections.abc import AsyncIterator, Callable, Sequence
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from mtd_abm.core import limits
from mtd_abm.core.errors import InputError
from mtd_abm.core.validation import validating
from mtd_abm.output.web import whatif
from mtd_abm.output.web.jobs import Jobs
from mtd_abm.output.web.library import Library
from mtd_abm.output.web.page import console_page
from mtd_abm.scenario.schema import json_schema

ADDRESS = "127.0.0.1"
_NEWS_WAIT = 0.25
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def console(library: Library) -> Starlette:
    jobs = Jobs()

    async def page(request: Request) -> Response:
        facts = {"scenarios": library.names, "first": library.first, "schema": json_schema()}
        return HTMLResponse(console_page(facts))

    async def start(request: Request) -> Response:
        try:
            with validating():
                asked = whatif.Request.model_validate_json(await request.body())
        except InputError as error:
            return _refusal(400, str(error))
        return JSONResponse({"job": jobs.start(functools.partial(whatif.answer, asked, library))})

    async def follow(request: Request) -> Response:
        if (job := jobs.get(request.path_params["job"])) is None:
            return _refusal(404, "there is no such job")
        if request.method == "DELETE":
            job.stop.set()
            return JSONResponse({})
        return JSONResponse(
            await run_in_threadpool(job.news, request.path_params["known"], _NEWS_WAIT)
        )

    @contextlib.asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        yield
        jobs.close()

    routes = [
        Route("/", page),
        Route("/jobs", start, methods=["POST"]),
        Route("/jobs/{job:int}", follow, methods=["DELETE"]),
        Route("/jobs/{job:int}/{known:int}", follow),
    ]
    return Starlette(
        routes=routes, middleware=[Middleware(BaseHTTPMiddleware, _guard)], lifespan=lifespan
    )


async def _guard(request: Request, onward: RequestResponseEndpoint) -> Response:
    """Another site can neither send requests here, nor read answers by renaming itself to here."""
    headers = request.headers
    host, length = headers.get("host", ""), headers.get("content-length", "")
    if host.partition(":")[0] not in (ADDRESS, "localhost"):
        return _refusal(403, f"the console answers only to {ADDRESS} and localhost")
    if headers.get("origin", f"http://{host}") != f"http://{host}":
        return _refusal(403, "the console answers only its own page")
    if request.method == "POST":
        if headers.get("content-type") != "application/json":
            return _refusal(415, "a request should be JSON")
        if not length.isdecimal() or "transfer-encoding" in headers:
            return _refusal(411, "a request should state its length")
        if int(length) > limits.REQUEST_BYTES:
            return _refusal(413, f"a request may be at most {limits.REQUEST_BYTES // 2**20} MB")
    response = await onward(request)
    response.headers.update(_HEADERS)
    return response


def _refusal(status: int, error: str) -> Response:
    return JSONResponse({"error": error}, status)


def serve(
    scenario: str | Path, port: int, ready: Callable[[str], None], plugins: Sequence[Path] = ()
) -> None:
    """Until Ctrl-C. Port 0 takes any that is free, and `ready` is told the address."""
    library = Library(scenario, plugins)
    library.read(library.first)
    try:
        listener = socket.create_server((ADDRESS, port))
    except OSError as error:
        raise InputError(
            f"can't listen on port {port}: {error.strerror}; choose another --port"
        ) from error
    # A cancelled evaluation leaves runs unread, as it should.
    warnings.filterwarnings("ignore", category=UserWarning, module="joblib")
    with listener:
        ready(f"http://{ADDRESS}:{listener.getsockname()[1]}/")
        uvicorn.Server(uvicorn.Config(console(library), log_level="warning")).run([listener])
