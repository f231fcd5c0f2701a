"""A pool on a Dask cluster. Deals go out and outcomes come back: only the client has a disk."""

import asyncio
import contextlib
import hashlib
import logging
import re
import threading
import time
from concurrent.futures import CancelledError, Future
from functools import cache
from pathlib import Path
from typing import Any

from lafayette._errors import InputError, MissingExtraError, quoted
from lafayette._runs.sources import Deals
from lafayette._runs.task import Done, Job, decide_some, end_job
from lafayette._runs.writer import notify
from lafayette._version import __version__

try:
    import distributed
    from distributed.comm.core import CommClosedError
except ImportError:
    raise MissingExtraError("--scheduler", "cluster") from None

_ADDRESS = re.compile(r"((tcp|tls)://)?([\w.-]+|\[[\w:.%]+\]):(?P<port>[0-9]{1,5})")
_CONNECT_SECONDS = 10
_CLOSE_SECONDS = 1
_RECOUNT_SECONDS = 2


class ClusterError(OSError):
    """The cluster cannot do the work. What is stored stays stored."""


class Cluster:
    task_seconds = 0.4

    def __init__(self, job: Job, address: str) -> None:
        match = _ADDRESS.fullmatch(str(address))
        if not match or not 0 < int(match["port"]) < 2**16:
            raise InputError(f"bad scheduler address {quoted(address)}: write tcp://HOST:PORT")
        self._job, self._address = job, address
        self._threads, self._counted_at = -1, float("-inf")
        self._client = _connect(address)
        try:
            for worker, solver in self._client.run(solver_version, on_error="return").items():
                if not isinstance(solver, OSError):  # A worker that has just died is no misfit.
                    _require_same(worker, solver, solver_version())
        except BaseException:
            self.close()
            raise

    def capacity(self) -> int:
        """Workers come and go, so they are counted again and again."""
        if time.monotonic() - self._counted_at > _RECOUNT_SECONDS:
            if self._client.status != "running":
                raise self._lost()
            try:
                threads = sum(self._client.nthreads().values())
            except OSError:
                raise self._lost() from None
            if threads == 0 != self._threads:
                notify(f"Waiting for a worker to join {self._address}.")
            self._threads, self._counted_at = threads, time.monotonic()
        return 3 * self._threads

    def submit(self, deals: Deals) -> Future[Done]:
        if self._client.status != "running":
            raise self._lost()
        arguments = solver_version(), self._job, _Opaque(deals), 4 * self.task_seconds
        task = self._client.submit(_decide_on_worker, *arguments, pure=False)
        # Dask's own executor would leave a future pending for ever if fetching its result failed.
        fetch = self._client.gather(task, asynchronous=True)
        return asyncio.run_coroutine_threadsafe(fetch, self._client.loop.asyncio_loop)

    def result(self, future: Future[Done]) -> Done:
        try:
            return future.result()
        except (CancelledError, CommClosedError):
            raise self._lost() from None
        except distributed.KilledWorker:
            raise ClusterError(
                "several workers died on the same deals: "
                "give each worker more than --memory for each of its threads"
            ) from None
        except ImportError as error:
            raise ClusterError(f"a worker cannot load this solver: {error}") from None

    def close(self) -> None:
        """A scheduler that no longer answers must not hold up Ctrl-C."""
        closing = threading.Thread(target=self._close, daemon=True)
        closing.start()
        closing.join(_CLOSE_SECONDS)

    def _close(self) -> None:
        with contextlib.suppress(Exception):
            self._client.run(end_job, self._job, on_error="ignore")
        with contextlib.suppress(Exception):
            self._client.close()

    def _lost(self) -> ClusterError:
        return ClusterError(f"lost the Dask scheduler at {self._address}")


class _Opaque:
    """Keeps Dask from looking for futures in every deal of a list."""

    def __init__(self, deals: Deals) -> None:
        self.deals = deals


@cache
def solver_version() -> str:
    """The release, and a digest of the source, which can differ within one."""
    package, digest = Path(__file__).parents[1], hashlib.sha256()
    for path in sorted(package.rglob("*.py")):
        digest.update(path.read_text(encoding="utf-8").encode())
    return f"{__version__} (kernel {digest.hexdigest()[:12]})"


def _connect(address: str) -> Any:
    # Dask logs a lost connection with tracebacks; we report it in one line.
    for logger in ("distributed.batched", "distributed.client"):
        logging.getLogger(logger).setLevel(logging.CRITICAL)
    try:
        return distributed.Client(  # type: ignore[no-untyped-call]
            address, timeout=_CONNECT_SECONDS, set_as_default=False
        )
    except OSError:
        raise ClusterError(
            f"cannot reach a Dask scheduler at {address} within {_CONNECT_SECONDS} seconds"
        ) from None


def _decide_on_worker(wanted: str, job: Job, packed: _Opaque, patience: float) -> Done:
    """Each task checks the version, because a worker may join at any time."""
    _require_same(distributed.get_worker().address, solver_version(), wanted)
    return decide_some(job, packed.deals, patience)


def _require_same(worker: str, solver: object, wanted: str) -> None:
    if solver != wanted:
        found = f"solver version {solver}" if isinstance(solver, str) else f"no solver ({solver})"
        raise ClusterError(
            f"refused the worker {worker}: it has {found}, and this is version {wanted}. "
            f"Install the same lafayette-solver on every machine"
        )
