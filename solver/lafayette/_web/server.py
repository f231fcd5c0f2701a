"""The HTTP server: the page's files, the API, and the guards and bounds around them."""

import asyncio
import ipaddress
import re
import socket
import sys
import time
from collections.abc import Awaitable, Callable
from functools import partial
from importlib.resources import files
from pathlib import PurePath

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from lafayette._controller.events import SupersededError
from lafayette._engine.threads import SearchStoppedError, awaited, in_background
from lafayette._errors import InputError, SolverError, quoted
from lafayette._formats.files import parse_json
from lafayette._present.browser import Data
from lafayette._present.words import sentence
from lafayette._web.api import Api, Search

USUAL_PORT = 8052  # A browser keeps its games by address, so the port should stay the same.
MOST_BYTES = 200_000
MOST_SEARCHES = 3
MOST_WAITING = 100
MOST_SECONDS = 20.0

_WATCH_SECONDS = 0.05
_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::[0-9]{1,5})?")
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}

Endpoint = Callable[[Request], Awaitable[Response]]


def listen(host: str, port: int | None) -> socket.socket:
    """A listening socket. With no port, it has the usual one or the next that is free."""
    for number in range(USUAL_PORT, USUAL_PORT + 20) if port is None else [port]:
        try:
            family = socket.AF_INET6 if ":" in host else socket.AF_INET
            listener = socket.create_server((host, number), family=family)
        except (OSError, TypeError) as error:
            cause = str(getattr(error, "strerror", error)).partition(" (while")[0]
        else:
            # Connections inherit this. Without it, a reply's body waits 40 ms behind its head.
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return listener
    raise InputError(f"cannot listen on {quoted(host)}, port {number}: {cause}")


def address_of(listener: socket.socket) -> str:
    """Where a browser on this machine finds the table."""
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://{f'[{host}]' if ':' in host else host}:{port}/"


def is_private(listener: socket.socket) -> bool:
    """Whether this machine alone can reach it."""
    return ipaddress.ip_address(listener.getsockname()[0]).is_loopback


def run(app: Starlette, listener: socket.socket) -> None:
    """Serve until the process is told to stop."""
    sys.setswitchinterval(0.001)  # A move then gets its turn soon beside a search in Python.
    config = uvicorn.Config(
        app,
        log_level="error",
        ws="none",
        lifespan="off",
        proxy_headers=False,
        server_header=False,
        limit_concurrency=1000,
    )
    # Off the main thread it leaves the signals to us. It has nothing to store when they come.
    awaited(in_background(partial(uvicorn.Server(config).run, [listener])))


def application(api: Api, host: str = "localhost", *, private: bool = True) -> Starlette:
    """The table as an ASGI application. `host` is the name that it was told to listen on."""
    guarded = partial(_guarded, partial(_is_our_name, host, private))
    searches = _Searches()

    async def answer(method: Callable[[Data], Data | Search], request: Request) -> Response:
        reply = method(await _body(request))
        if isinstance(reply, Search):
            reply = await searches.finished(reply, request)
        return JSONResponse(reply)

    calls = {f"/api/{name}": partial(answer, getattr(api, name)) for name in api.ROUTES}
    routes = [Route(path, guarded(call), methods=["POST"]) for path, call in calls.items()]
    routes += [Route(path, guarded(page)) for path, page in _pages().items()]
    app = Starlette(routes=routes, max_body_size=MOST_BYTES)
    app.router.redirect_slashes = False
    return app


def _pages() -> dict[str, Endpoint]:
    """The page's files, all read now, so that no request leads to the disk."""

    async def page(content: bytes, kind: str, request: Request) -> Response:
        return Response(content, media_type=kind)

    sources = [*(files(__package__) / "static").iterdir()]
    sources.append(files("lafayette._present.pages") / "cards.css")
    return {
        f"/{file.name}".removesuffix("index.html"): partial(page, file.read_bytes(), kind)
        for file in sources
        if (kind := _TYPES.get(PurePath(file.name).suffix))
    }


def _is_our_name(host: str, private: bool, name: str) -> bool:
    """Another site can point its own name at us, but cannot pass off an address as its name."""
    try:
        return ipaddress.ip_address(name).is_loopback or not private
    except ValueError:
        machine = socket.gethostname().lower()
        shared = () if private else (machine, f"{machine.partition('.')[0]}.local")
        return name in ("localhost", host.lower(), *shared)


def _guarded(is_our_name: Callable[[str], bool], endpoint: Endpoint) -> Endpoint:
    """The endpoint behind the guards, with each refusal as a status and a sentence."""

    async def guarded(request: Request) -> Response:
        try:
            _require_own_site(request, is_our_name)
            response = await endpoint(request)
        except HTTPException as error:
            response = _refusal(error.detail, error.status_code)
        except InputError as error:
            response = _refusal(str(error), 400)
        except ClientDisconnect:
            response = _refusal("the request was cut short", 400)
        except SolverError as error:
            response = _refusal(f"the solver's answer failed its check: {error}", 500)
        response.headers.update(_HEADERS)
        return response

    return guarded


def _refusal(cause: str, status: int) -> Response:
    return PlainTextResponse(sentence(cause.rstrip(".")).encode(errors="replace"), status)


def _require_own_site(request: Request, is_our_name: Callable[[str], bool]) -> None:
    headers = request.headers
    host = headers.get("host", "").lower()
    if not (parts := _HOST.fullmatch(host)) or not is_our_name(parts[1] or parts[2]):
        raise HTTPException(403, f"this table does not answer to the name {quoted(host)}")
    if request.url.path == "/" and headers.get("sec-fetch-dest", "document") == "document":
        is_foreign = False  # A link to a game may stand on any site.
    else:
        is_foreign = headers.get("sec-fetch-site", "none") not in ("same-origin", "none")
    if is_foreign or headers.get("origin", f"http://{host}").lower() != f"http://{host}":
        raise HTTPException(403, "this table answers only its own page")


async def _body(request: Request) -> Data:
    # Another site cannot send this type without asking first, and we never say yes.
    if request.headers.get("content-type", "").partition(";")[0].strip() != "application/json":
        raise HTTPException(415, "a request must be of the type application/json")
    body = parse_json((await request.body()).decode(errors="replace"))
    if not isinstance(body, dict):
        raise InputError(f"a request is a JSON object, not {quoted(body)}")
    return body


class _Searches:
    """Runs a few searches at a time, on threads, so that none holds up a move."""

    def __init__(self) -> None:
        self._room = asyncio.Semaphore(MOST_SEARCHES)
        self._count = 0

    async def finished(self, search: Search, request: Request) -> Data:
        """The search's answer. It is cancelled if its page leaves, or its time runs out."""
        if self._count >= MOST_SEARCHES + MOST_WAITING:
            raise HTTPException(429, "the solver is busy; ask again in a moment")
        deadline = time.monotonic() + MOST_SECONDS

        async def is_wanted() -> bool:
            return time.monotonic() < deadline and not await request.is_disconnected()

        self._count += 1
        try:
            async with self._room:
                if not await is_wanted():
                    raise SupersededError
                answer = asyncio.wrap_future(in_background(search.run))
                while not (await asyncio.wait([answer], timeout=_WATCH_SECONDS))[0]:
                    if not await is_wanted():
                        search.cancel()
                return answer.result()
        except (SupersededError, SearchStoppedError):
            cause = f"the solver found no answer in {MOST_SECONDS:.0f} seconds"
            raise HTTPException(503, cause) from None
        finally:
            self._count -= 1
