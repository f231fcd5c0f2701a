"""The main loop of a batch: it cuts the deals into tasks, keeps the pool busy, and stores rows."""

from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor, Future
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple

import numpy as np

from lafayette._engine.flags import LOST, METHODS, WON
from lafayette._errors import InputError, SolverError
from lafayette._jobs.deals import Deals
from lafayette._jobs.pool import BACKLOG, WAKE_SECONDS, Pool, TaskSize
from lafayette._jobs.progress import notify, progress_bar
from lafayette._jobs.work import AuditError, Task, TaskResult, Work
from lafayette._jobs.writer import Writer
from lafayette._store.manifest import SEED_RANGE
from lafayette._store.parts import (
    PART_SIZE,
    RESULT_ROW,
    Rows,
    Slots,
    name_codes,
    part_numbers,
    slots_within,
)
from lafayette._version import __version__

_MOST_FAILURES = 10  # So that one deal that fails its check does not hold up all the others.


class _Span(NamedTuple):
    """Some deals of one part."""

    part: int
    slots: Slots

    @property
    def places(self) -> Sequence[int]:
        start, first, last = self.part * PART_SIZE, int(self.slots[0]), int(self.slots[-1])
        if last - first == len(self.slots) - 1:
            return range(start + first, start + last + 1)
        return [start + slot for slot in self.slots.tolist()]


class Dispatcher:
    """Does a batch's deals, and checks the unchecked verdicts at the places in `scope`."""

    def __init__(
        self, deals: Deals, scope: range, work: Work, open_pool: Callable[[], Pool], writer: Writer
    ) -> None:
        self._deals, self._scope, self._work, self._writer = deals, scope, work, writer
        self._open_pool, self._pool, self._size = open_pool, open_pool(), TaskSize()
        self._unread_parts = part_numbers(scope)
        self._unsent: deque[_Span] = deque()
        self._in_flight: dict[Future[Any], _Span] = {}
        self._returned: SimpleQueue[Future[Any]] = SimpleQueue()
        self._goes_beyond = False
        self._failures: list[tuple[int, str]] = []
        self._fault: tuple[int, Exception] | None = None  # With the place of its deal.
        self._methods, self._version = name_codes(METHODS), name_codes([__version__])[0]
        self._bar = progress_bar(deals.plan.count)
        self._bar.total = deals.plan.count

    def run(self) -> None:
        """Do all the deals. Whatever has come back is stored, unless the audit has failed."""
        try:
            while self._unread_parts or self._unsent or self._in_flight:
                if self._unread_parts and len(self._unsent) < 2:
                    self._read_next_part()
                    self._receive(wait=0)
                else:
                    self._send()
                    self._receive(wait=WAKE_SECONDS if self._in_flight or self._unsent else 0)
                self._writer.store_if_due()
            if self._fault:
                raise self._fault[1]
            if self._failures:
                raise self._failed()
            self._writer.finish()
        except AuditError as error:
            label, cause = error.args
            raise SolverError(
                f"{self._deals.plan.label} {label} failed the plain audit: {cause.rstrip('.')}. "
                f"This is a fault of the solver: please report it, and do not use this run"
            ) from None
        except BaseException:
            self._writer.store()
            raise
        finally:
            self._bar.close()
            self._pool.close()

    def _read_next_part(self) -> None:
        part, self._unread_parts = self._unread_parts[0], self._unread_parts[1:]
        asked, scope = slots_within(self._deals.plan.places, part), slots_within(self._scope, part)
        slots = self._writer.to_do(part, asked)
        slots = slots[slice(*slots.searchsorted([scope.start, scope.stop]))]
        self._bar.total += len(slots) - len(asked)
        if len(slots):
            self._writer.begin()
            self._unsent.append(_Span(part, slots))
            if not self._goes_beyond and not asked.start <= slots[0] <= slots[-1] < asked.stop:
                self._goes_beyond = True
                notify(
                    "Checking the run's earlier verdicts too, since they are counted with these."
                )

    def _send(self) -> None:
        workers = self._pool.size()
        # After a fault the deals before it go one at a time, so that a crash has one suspect.
        while self._unsent and len(self._in_flight) < (1 if self._fault else workers * BACKLOG):
            size = 1 if self._fault else self._size.deals
            if workers > 1 and not self._unread_parts:  # So that the workers finish together.
                size = min(size, sum(len(span.slots) for span in self._unsent) // (2 * workers) + 1)
            part, slots = self._unsent.popleft()
            if len(slots) > size:
                self._unsent.appendleft(_Span(part, slots[size:]))
            span = _Span(part, slots[:size])
            if not self._fault or span.places[0] <= self._fault[0]:
                task = Task(self._deals.at(span.places), self._deals.labels_at(span.places))
                future = self._pool.submit(task)
                self._in_flight[future] = span
                future.add_done_callback(self._returned.put)

    def _receive(self, wait: float) -> None:
        with suppress(Empty):
            self._accept(self._returned.get(timeout=wait))
            while True:
                self._accept(self._returned.get_nowait())

    def _accept(self, future: Future[Any]) -> None:
        if future not in self._in_flight:
            return
        if isinstance(future.exception(), BrokenExecutor):
            self._accept_death()
            return
        span, (done, seconds) = self._in_flight.pop(future), future.result()
        (part, slots), count = span, len(done.results)
        if count:
            self._writer.add(part, self._rows(_Span(part, slots[:count]), done))
            self._bar.update(count)
        if isinstance(done.error, InputError):
            if self._deals.plan.label == "line":  # The error names a seed itself.
                done.error.args = (f"{self._label(span.places[count])}, {done.error}",)
            self._stop_at(span.places[count], done.error)
        elif done.error and len(slots) == 1:
            self._failures.append((self._deals.labels_at(span.places)[0], str(done.error)))
            if len(self._failures) == _MOST_FAILURES:
                raise self._failed()
        else:
            # The first deal that is left over may have stalled or failed the task: it goes alone.
            rests = slots[count + 1 :], slots[count : count + 1]
            self._unsent.extendleft(_Span(part, rest) for rest in rests if len(rest))
            self._size.update(count, seconds)

    def _accept_death(self) -> None:
        """Find the deal that killed a worker process, by doing those in flight again."""
        suspects = sorted(self._in_flight.values(), key=lambda span: span.places[0])
        self._in_flight.clear()
        self._pool.close()
        self._pool = self._open_pool()
        place = max(span.places[-1] for span in suspects)
        where = self._label(place)
        if place != suspects[0].places[0]:
            where = f"at or before {where}"
            self._unsent.extendleft(reversed(suspects))
        self._stop_at(place, ChildProcessError(f"{where}: a worker died"))

    def _stop_at(self, place: int, fault: Exception) -> None:
        """End with the earliest fault once the deals before it are done, as one worker would."""
        if not self._fault or place <= self._fault[0]:
            self._fault, self._unread_parts = (place, fault), range(0)
            self._unsent = deque(span for span in self._unsent if span.places[0] <= place)
            self._in_flight = {f: s for f, s in self._in_flight.items() if s.places[0] <= place}

    def _label(self, place: int) -> str:
        return f"{self._deals.plan.label} {self._deals.labels_at([place])[0]}"

    def _failed(self) -> SolverError:
        (first, cause), *others = sorted(self._failures)
        also = f" So did {', '.join(str(label) for label, _ in others)}." if others else ""
        return SolverError(
            f"{self._deals.plan.label} {first} failed its check: {cause.rstrip('.')}.{also} "
            f"What is stored is kept"
        )

    def _rows(self, span: _Span, done: TaskResult) -> Rows:
        rows, work = np.zeros(len(span.slots), RESULT_ROW), self._work
        rows["slot"], rows["version"] = span.slots, self._version
        if self._deals.plan.kind == SEED_RANGE:
            rows["high"], rows["low"] = span
        else:
            halves = [divmod(label, PART_SIZE) for label in self._deals.labels_at(span.places)]
            rows["high"], rows["low"] = zip(*halves, strict=True)
        for name in done.results.dtype.names or ():
            rows[name] = done.results[name]
        if not work.by_player:
            rows["method"] = self._methods[rows["method"]]
            rows["max_nodes"], rows["memory"] = work.flags.max_nodes, work.flags.memory
            if work.check:
                rows["checked"], rows["certified"] = rows["verdict"] == WON, rows["verdict"] == LOST
                rows["audited"][list(done.audited)] = True
        return rows
