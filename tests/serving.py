"""Runs `lafayette serve` on loopback, and talks to it."""

import json
import subprocess
import sys
from contextlib import contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit

from lafayette import Position, deal


@contextmanager
def serving(*arguments, port=0, opens_browser=False, **options):
    """The server's process, with its `address`."""
    command = [sys.executable, "-m", "lafayette", "serve", "--port", str(port)]
    command += [] if opens_browser else ["--no-browser"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen([*command, *map(str, arguments)], **pipes, **options) as process:
        try:
            process.address = process.stdout.readline().strip()
            assert process.address, process.stderr.read()
            yield process
        finally:
            process.terminate()
        assert "Traceback" not in process.stderr.read()


def request(address, path, body=None, **headers):
    """The status and the text of the reply. With a body, it is a POST."""
    connection = HTTPConnection(urlsplit(address).netloc, timeout=120)
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    content = body if body is None or isinstance(body, bytes) else json.dumps(body)
    try:
        method = "GET" if body is None else "POST"
        connection.request(method, path, content, {"content-type": "application/json", **headers})
        response = connection.getresponse()
        return response.status, response.read().decode()
    finally:
        connection.close()


def twins(seed=32000):
    """Two deals that differ only under the reserve's top three, and after three turns."""
    first = deal(seed).to_dict()
    hidden = (first["reserve"][:-3] + first["stock"][:-9])[::-1]
    second = first | {"reserve": hidden[:10] + first["reserve"][-3:]}
    second["stock"] = hidden[10:] + first["stock"][-9:]
    return Position.from_dict(first), Position.from_dict(second), set(hidden)
