"""Builds the static site, and serves it on loopback as the plainest of hosts would."""

import threading
from contextlib import contextmanager
from functools import cache, partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory

from lafayette._web.site.folder import write_site

SUBFOLDER = "some/other path"


class PlainHost(SimpleHTTPRequestHandler):
    """Knows no MIME type for WebAssembly, and sends no header that a site could ask for."""

    def guess_type(self, path):
        types = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
        return types.get(Path(path).suffix, "application/octet-stream")

    def log_message(self, *arguments):
        pass


@cache
def _root():
    root = TemporaryDirectory(prefix="lafayette-test-")
    write_site(Path(root.name, SUBFOLDER))
    return root


def built_site():
    """Return the site's folder. It is built once in each process."""
    return Path(_root().name, SUBFOLDER)


@contextmanager
def hosted(folder):
    """Serve a folder, and give its address."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(PlainHost, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


@contextmanager
def hosted_site():
    """Serve the site from a path below the host's root, and give its address."""
    with hosted(_root().name) as address:
        yield f"{address}{SUBFOLDER.replace(' ', '%20')}/"
