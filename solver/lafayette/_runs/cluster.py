"""A pool on a Dask cluster. Tasks go out and results come back: only the client has a disk."""

import asyncio
import contextlib
import hashlib
import inspect
import logging
import re
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, wait
from functools import cache, partial
from pathlib import Path
from typing import Any

import cloudpickle  # type: ignore[import-untyped]

from lafayette._engine.threads import in_background
from lafayette._errors import InputError, MissingExtraError, quoted
from lafayette._runs.pool import Crew, Worker
from lafayette._runs.processes import packed
from lafayette._runs.progress import notify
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
    backlog = 3

    def __init__(
        self, new_worker: Callable[[], Worker], address: str, own_code: object = None
    ) -> None:
        """The workers need not have the module of `own_code`, which is a user's function."""
        match = _ADDRESS.fullmatch(str(address))
        if not match or not 0 < int(match["port"]) < 2**16:
            raise InputError(f"bad scheduler address {quoted(address)}: write tcp://HOST:PORT")
        self._crew, self._address = Crew(partial(_unpacked, _packed(new_worker, own_code))), address
        self._threads, self._counted_at = -1, float("-inf")
        self._client = _connect(address)
        try:
            for worker, solver in self._client.run(solver_version, on_error="return").items():
                if not isinstance(solver, OSError):  # A worker that has just died is no misfit.
                    _require_same(worker, solver, solver_version())
        except BaseException:
            self.close()
            raise

    def size(self) -> int:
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
        return self._threads

    def submit(self, task: Any) -> Future[Any]:
        if self._client.status != "running":
            raise self._lost()
        # As a partial, so that Dask does not look for futures in every deal of a list.
        work = partial(self._crew.do, task)
        sent = self._client.submit(_do_on_worker, solver_version(), work, pure=False)
        # Dask's own executor would leave a future pending for ever if fetching its result failed.
        return asyncio.run_coroutine_threadsafe(self._fetch(sent), self._client.loop.asyncio_loop)

    async def _fetch(self, sent: Any) -> Any:
        try:
            return await self._client.gather(sent, asynchronous=True)
        except (CancelledError, asyncio.CancelledError, CommClosedError):
            raise self._lost() from None
        except distributed.KilledWorker:
            raise ClusterError(
                "several workers died on the same deals: "
                "give each worker more than --memory for each of its threads"
            ) from None
        except ImportError as error:
            raise ClusterError(f"a worker cannot load this solver or its policy: {error}") from None

    def close(self) -> None:
        """A scheduler that no longer answers must not hold up Ctrl-C."""
        wait([in_background(self._close)], _CLOSE_SECONDS)

    def _close(self) -> None:
        with contextlib.suppress(Exception):
            self._client.run(self._crew.dismiss, on_error="ignore")
        with contextlib.suppress(Exception):
            self._client.close()

    def _lost(self) -> ClusterError:
        return ClusterError(f"lost the Dask scheduler at {self._address}")


@cache
def solver_version() -> str:
    """The release, and a digest of the source, which can differ within one."""
    package, digest = Path(__file__).parents[1], hashlib.sha256()
    for path in sorted(package.rglob("*.py")):
        digest.update(path.read_text(encoding="utf-8").encode())
    return f"{__version__} (kernel {digest.hexdigest()[:12]})"


def _packed(new_worker: Callable[[], Worker], own_code: object) -> bytes:
    """As bytes, so that the scheduler imports none of it."""
    module = inspect.getmodule(own_code)
    if module and module.__name__ not in cloudpickle.list_registry_pickle_by_value():
        cloudpickle.register_pickle_by_value(module)
        try:
            with contextlib.suppress(InputError):  # The workers may be able to import it.
                return packed(new_worker, "")
        finally:
            cloudpickle.unregister_pickle_by_value(module)
    return packed(new_worker, "run it without --scheduler")


def _unpacked(new_worker: bytes) -> Any:
    return cloudpickle.loads(new_worker)()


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


def _do_on_worker(wanted: str, work: Callable[[], Any]) -> Any:
    """Each task checks the version, because a worker may join at any time."""
    _require_same(distributed.get_worker().address, solver_version(), wanted)
    return work()


def _require_same(worker: str, solver: object, wanted: str) -> None:
    if solver != wanted:
        found = f"solver version {solver}" if isinstance(solver, str) else f"no solver ({solver})"
        raise ClusterError(
            f"refused the worker {worker}: it has {found}, and this is version {wanted}. "
            f"Install the same lafayette-solver on every machine"
        )
