"""What a worker of the static site calls, inside Pyodide."""

import gc
import json

from lafayette._web.api import MOST_SECONDS, TOO_SLOW, Api

_api = Api()
gc.freeze()  # Later collections then skip all that has been imported.

LIMIT = json.dumps({"seconds": MOST_SECONDS, "text": TOO_SLOW.text})
"""How long a search may take, and what the player is then told. The page keeps the time."""


def respond(route: str, text: str) -> str:
    """Answer a request. Return JSON that says whether it succeeded, and gives the reply's text."""
    if route in Api.SEARCH_ROUTES:
        # A browser's memory is scarce, so each search has searchers of its own and frees them.
        gc.collect()
        reply = Api().respond(route, text)
    else:
        reply = _api.respond(route, text)
    return json.dumps({"ok": reply.status == 200, "text": reply.text})
