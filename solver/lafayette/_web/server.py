"""The HTTP server: the page's files, the API, and the guards and bounds around them."""

import asyncio
import ipaddress
import re
import socket
import sys
import time
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import PurePath

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from lafayette._engine.threads import Stop, awaited, in_background
from lafayette._errors import InputError, quoted
from lafayette._web.api import MOST_BYTES, MOST_SECONDS, TOO_SLOW, Api, Reply, refusal
from lafayette._web.page import MEDIA_TYPES, page_files

USUAL_PORT = 8052  # A browser keeps its games by address, so the port should stay the same.
MOST_SEARCHES = 3
MOST_WAITING = 100

_WATCH_SECONDS = 0.05
_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::[0-9]{1,5})?")
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}

Endpoint = Callable[[Request], Awaitable[Response]]


def listen(host: str, port: int | None) -> socket.socket:
    """Open a listening socket. With no port, take the usual one or the next that is free."""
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
    """Return the address at which a browser on this machine finds the table."""
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://{f'[{host}]' if ':' in host else host}:{port}/"


def is_private(listener: socket.socket) -> bool:
    """Tell whether only this machine can reach the socket."""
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
    # Uvicorn handles no signal off the main thread, so they stop it as they stop any command.
    awaited(in_background(partial(uvicorn.Server(config).run, [listener])))


def application(api: Api, host: str = "localhost", *, private: bool = True) -> Starlette:
    """Return the table as an ASGI application. `host` is the name that it was told to listen on."""
    guarded = partial(_guarded, partial(_is_our_name, host, private))
    searches = _Searches()

    async def answer(route: str, request: Request) -> Response:
        text = await _json_text(request)
        if route in api.SEARCH_ROUTES:
            return _response(await searches.run(partial(api.respond, route, text), request))
        return _response(api.respond(route, text))

    async def page(name: str, content: bytes, request: Request) -> Response:
        return Response(content, media_type=MEDIA_TYPES[PurePath(name).suffix])

    routes = [
        Route(f"/api/{route}", guarded(partial(answer, route)), methods=["POST"])
        for route in api.ROUTES
    ]
    routes += [
        Route(f"/{name}".removesuffix("index.html"), guarded(partial(page, name, content)))
        for name, content in page_files().items()
    ]
    app = Starlette(routes=routes, max_body_size=MOST_BYTES)
    app.router.redirect_slashes = False
    return app


def _is_our_name(host: str, private: bool, name: str) -> bool:
    """Tell whether a request's host names this server, which guards against DNS rebinding."""
    try:
        return ipaddress.ip_address(name).is_loopback or not private
    except ValueError:
        machine = socket.gethostname().lower()
        shared = () if private else (machine, f"{machine.partition('.')[0]}.local")
        return name in ("localhost", host.lower(), *shared)


def _guarded(is_our_name: Callable[[str], bool], endpoint: Endpoint) -> Endpoint:
    """Wrap an endpoint so that it refuses other sites, and sends our security headers."""

    async def guarded(request: Request) -> Response:
        try:
            _require_own_site(request, is_our_name)
            response = await endpoint(request)
        except HTTPException as error:
            response = _response(refusal(error.detail, error.status_code))
        except ClientDisconnect:
            response = _response(refusal("the request was cut short", 400))
        response.headers.update(_HEADERS)
        return response

    return guarded


def _response(reply: Reply) -> Response:
    kind = "application/json" if reply.status == 200 else "text/plain"
    return Response(reply.text, reply.status, media_type=kind)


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


async def _json_text(request: Request) -> str:
    # Another site cannot send this type without asking first, and we never say yes.
    media_type = request.headers.get("content-type", "").partition(";")[0]
    if media_type.strip().lower() != "application/json":
        raise HTTPException(415, "a request must be of the type application/json")
    return (await request.body()).decode(errors="replace")


class _Searches:
    """Runs a few searches at a time, on threads, so that none holds up a move."""

    def __init__(self) -> None:
        self._room = asyncio.Semaphore(MOST_SEARCHES)
        self._count = 0

    async def run(self, search: Callable[[Stop], Reply], request: Request) -> Reply:
        """Return the search's reply. It is stopped if its page leaves, or its time runs out."""
        if self._count >= MOST_SEARCHES + MOST_WAITING:
            raise HTTPException(429, "the solver is busy; ask again in a moment")
        deadline, stop = time.monotonic() + MOST_SECONDS, Stop()

        async def is_wanted() -> bool:
            return time.monotonic() < deadline and not await request.is_disconnected()

        self._count += 1
        try:
            async with self._room:
                if not await is_wanted():
                    return TOO_SLOW
                answer = asyncio.wrap_future(in_background(partial(search, stop)))
                while not (await asyncio.wait([answer], timeout=_WATCH_SECONDS))[0]:
                    if not await is_wanted():
                        stop.set()
                return answer.result()
        finally:
            self._count -= 1
