"""The table as static files, with Python and the kernel running in the browser under Pyodide.

`folder.py` writes the site, and `pyodide.py` prepares Python for it. In the browser,
`transport.js` hands each request to a `worker.js`, which calls `inside.py`.
"""
