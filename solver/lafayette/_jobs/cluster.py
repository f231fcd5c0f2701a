"""Runs a job on a Dask cluster. Only the client writes to disk; the workers return results."""

import asyncio
import hashlib
import logging
import pickle
import re
import time
import uuid
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, wait
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

from lafayette._engine.threads import Stop, in_background
from lafayette._errors import InputError, MissingExtraError, quoted
from lafayette._jobs.processes import pickled
from lafayette._jobs.progress import notify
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
_STUCK_SECONDS = 20
_MORE_MEMORY = "give it a --memory-limit of 1.3 × (500 MiB + --memory for each of its threads)"

_stops: dict[str, Stop] = {}  # On a Dask worker: the signal of each pool that has sent it a task.


class ClusterError(OSError):
    """The cluster cannot do the work. What is stored stays stored."""


class Cluster:
    """A pool of every thread of every Dask worker. Workers may come and go meanwhile."""

    def __init__(self, start: Callable[[], Any], address: str) -> None:
        match = _ADDRESS.fullmatch(str(address))
        if not match or not 0 < int(match["port"]) < 2**16:
            raise InputError(f"bad scheduler address {quoted(address)}: write tcp://HOST:PORT")
        # Pickled here, so that the scheduler imports none of it.
        self._job = pickled(start, "run it without --scheduler")
        self._address, self._name = address, uuid.uuid4().hex
        self._threads, self._counted_at, self._able_at = -1, float("-inf"), time.monotonic()
        self._reported: set[str] = set()
        self._client = _connect(address)
        try:
            for worker, solver in self._client.run(solver_version, on_error="return").items():
                if not isinstance(solver, OSError):  # A worker that has just died is not refused.
                    _require_same(worker, solver, solver_version())
        except BaseException:
            self.close()
            raise

    def size(self) -> int:
        if time.monotonic() - self._counted_at > _RECOUNT_SECONDS:
            if self._client.status != "running":
                raise self._lost()
            try:
                workers = self._client.sync(self._client.scheduler.identity, n_workers=-1)[
                    "workers"
                ]
            except OSError:
                raise self._lost() from None
            threads = sum(worker["nthreads"] for worker in workers.values())
            if threads == 0 != self._threads:
                notify(f"Waiting for a worker to join {self._address}.")
            self._threads, self._counted_at = threads, time.monotonic()
            self._report_pauses(workers)
        return self._threads

    def submit(self, task: Any) -> Future[Any]:
        if self._client.status != "running":
            raise self._lost()
        # As a partial, so that Dask does not look for futures in every deal of a list.
        work = partial(_do_task, self._job, task)
        sent = self._client.submit(_do_on_worker, solver_version(), self._name, work, pure=False)
        # Dask's own executor would leave a future pending for ever if fetching its result failed.
        return asyncio.run_coroutine_threadsafe(self._fetch(sent), self._client.loop.asyncio_loop)

    def close(self) -> None:
        # A scheduler that no longer answers must not hold up Ctrl-C.
        wait([in_background(self._close)], _CLOSE_SECONDS)

    def _report_pauses(self, workers: dict[str, Any]) -> None:
        """Warn of workers that Dask has paused for memory, which it tells only their own logs."""
        paused = {name for name, worker in workers.items() if worker["status"] == "paused"}
        for name in sorted(paused - self._reported):
            notify(f"Warning: Dask has paused the worker {name}, for memory: {_MORE_MEMORY}.")
        self._reported |= paused
        tasks = (worker["metrics"].get("task_counts", {}) for worker in workers.values())
        if not paused or len(paused) < len(workers) or any(t.get("executing") for t in tasks):
            self._able_at = time.monotonic()
        elif time.monotonic() - self._able_at > _STUCK_SECONDS:
            raise ClusterError(f"every worker stays paused, even when idle: {_MORE_MEMORY}")

    async def _fetch(self, sent: Any) -> Any:
        try:
            return await self._client.gather(sent, asynchronous=True)
        except (CancelledError, asyncio.CancelledError, CommClosedError):
            raise self._lost() from None
        except distributed.KilledWorker:
            raise ClusterError(f"worker after worker died on one task: {_MORE_MEMORY}") from None
        except ImportError as error:
            raise ClusterError(f"a worker cannot load this solver or your code: {error}") from None

    def _close(self) -> None:
        with suppress(Exception):
            self._client.run(_stop_pool, self._name, on_error="ignore")
        with suppress(Exception):
            self._client.close()

    def _lost(self) -> ClusterError:
        return ClusterError(f"lost the Dask scheduler at {self._address}")


@cache
def solver_version() -> str:
    """Return the release and a digest of the source, which every machine must share."""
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


def _do_on_worker(wanted: str, pool: str, work: Callable[[], Any]) -> Any:
    # Each task checks the version, because a worker may join at any time.
    _require_same(distributed.get_worker().address, solver_version(), wanted)
    return _stops.setdefault(pool, Stop()).guard(work)


def _do_task(job: bytes, task: Any) -> Any:
    """Do a task with a new worker, so that its memory is freed however the client leaves."""
    return pickle.loads(job)()(task)


def _stop_pool(pool: str) -> None:
    _stops.setdefault(pool, Stop()).set()


def _require_same(worker: str, solver: object, wanted: str) -> None:
    if solver != wanted:
        found = f"solver version {solver}" if isinstance(solver, str) else f"no solver ({solver})"
        raise ClusterError(
            f"refused the worker {worker}: it has {found}, and this is version {wanted}. "
            f"Install the same lafayette-solver on every machine"
        )
