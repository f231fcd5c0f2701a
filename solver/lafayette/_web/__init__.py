"""The table in the browser: a server that keeps no game, and the page in `static/`."""
