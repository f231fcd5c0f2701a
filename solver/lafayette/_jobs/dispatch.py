"""The loop of a batch: cut what is left into tasks, keep the pool full, store what returns."""

from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import NamedTuple

import numpy as np

from lafayette._engine.flags import METHODS
from lafayette._errors import InputError, SolverError
from lafayette._jobs.deals import Deals
from lafayette._jobs.pool import Pool, notify, progress_bar
from lafayette._jobs.work import Task, TaskResult, Work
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

_LARGEST_TASK = 32_768
_GROWTH = 8  # How many times larger a task may be than one that has come back.
_WAKE_SECONDS = 0.2
_MOST_FAILURES = 10  # So that one deal that fails its check does not hold up all the others.
_LAST_PARTS = 10  # These are read at once, and done from both ends.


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
    """Does a batch's deals, and those among `scope` whose stored rows need doing again."""

    def __init__(self, deals: Deals, scope: range, work: Work, pool: Pool, writer: Writer) -> None:
        self._deals, self._scope, self._work = deals, scope, work
        self._pool, self._writer = pool, writer
        self._unread_parts = part_numbers(scope)
        self._unsent: deque[_Span] = deque()
        self._in_flight: dict[Future[TaskResult], _Span] = {}
        self._returned: SimpleQueue[Future[TaskResult]] = SimpleQueue()
        self._task_size, self._from_end, self._goes_beyond = 1, False, False
        self._failures: list[tuple[int, str]] = []
        self._fault: tuple[int, Exception] | None = None
        self._methods, self._version = name_codes(METHODS), name_codes([__version__])[0]
        self._bar = progress_bar(deals.plan.count)
        self._bar.total = deals.plan.count

    def run(self) -> None:
        """Do them all. However this ends, the results that have come back are stored."""
        try:
            while self._unread_parts or self._unsent or self._in_flight:
                if not self._must_read():
                    self._send()
                if self._must_read():
                    self._read_next_part()
                    self._receive(wait=0)
                elif self._in_flight or self._unsent:
                    self._receive(wait=_WAKE_SECONDS)
                self._writer.store_if_due()
            if self._fault:
                raise self._fault[1]
            if self._failures:
                raise self._failed()
            self._writer.finish()
        except BaseException:
            self._writer.store()
            raise
        finally:
            self._bar.close()

    def _must_read(self) -> bool:
        return bool(self._unread_parts) and not (self._unsent and self._unread_parts[_LAST_PARTS:])

    def _read_next_part(self) -> None:
        part, self._unread_parts = self._unread_parts[0], self._unread_parts[1:]
        asked, scope = slots_within(self._deals.plan.places, part), slots_within(self._scope, part)
        slots = self._writer.to_do(part, asked)
        slots = slots[slice(*slots.searchsorted([scope.start, scope.stop]))]
        self._bar.total += len(slots) - len(asked)
        if len(slots):
            self._unsent.append(_Span(part, slots))
            if not self._goes_beyond and not asked.start <= slots[0] <= slots[-1] < asked.stop:
                self._goes_beyond = True
                notify(
                    "Checking the run's earlier verdicts too, since they are counted with these."
                )

    def _send(self) -> None:
        workers = self._pool.size()
        while self._unsent and len(self._in_flight) < workers * self._pool.backlog:
            # A hard deal near the end would otherwise start last, with the other workers idle.
            from_both_ends = workers > 1 and not self._unread_parts and not self._work.by_player
            self._from_end = from_both_ends and not self._from_end
            size = self._task_size
            if workers > 1 and not self._unread_parts and len(self._unsent) < 4 * workers:
                # Towards the end tasks shrink, so that the workers finish together.
                size = min(size, sum(len(span.slots) for span in self._unsent) // (2 * workers) + 1)
            span = self._cut_last(size) if self._from_end else self._cut_first(size)
            if not self._fault or span.places[0] <= self._fault[0]:
                share = Task(self._deals.at(span.places), 2 * self._pool.task_seconds)
                future = self._pool.submit(share)
                self._in_flight[future] = span
                future.add_done_callback(self._returned.put)

    def _cut_first(self, size: int) -> _Span:
        part, slots = self._unsent.popleft()
        if len(rest := slots[size:]):
            self._unsent.appendleft(_Span(part, rest))
        return _Span(part, slots[:size])

    def _cut_last(self, size: int) -> _Span:
        part, slots = self._unsent.pop()
        if len(rest := slots[:-size]):
            self._unsent.append(_Span(part, rest))
        return _Span(part, slots[-size:])

    def _receive(self, wait: float) -> None:
        with suppress(Empty):
            self._accept(self._returned.get(timeout=wait))
            while True:
                self._accept(self._returned.get_nowait())

    def _accept(self, future: Future[TaskResult]) -> None:
        if (span := self._in_flight.pop(future, None)) is None:
            return
        if isinstance(future.exception(), ChildProcessError):
            self._accept_death(span)
            return
        done, (part, slots) = future.result(), span
        if count := len(done.results):
            self._writer.add(part, self._rows(_Span(part, slots[:count]), done))
            self._bar.update(count)
        if isinstance(done.error, InputError):
            label = f"{self._label(span.places[count])}, " * (self._deals.positions is not None)
            done.error.args = (f"{label}{done.error}",)
            self._stop_at(span.places[count], done.error)
        elif done.error and len(slots) == 1:
            self._failures.append((self._deals.labels_at(span.places)[0], str(done.error)))
            if len(self._failures) == _MOST_FAILURES:
                raise self._failed()
        else:
            # The first deal that is left over may have stalled or failed the task: it goes alone.
            rests = slots[count + 1 :], slots[count : count + 1]
            self._unsent.extendleft(_Span(part, rest) for rest in rests if len(rest))
            # Tasks shrink at once when deals are hard, so that no worker sits on a queue of them.
            fitting = int(count * self._pool.task_seconds / max(done.seconds, 1e-6))
            largest = 1 if self._fault else max(self._task_size, _GROWTH * count)
            self._task_size = max(1, min(fitting, largest, _LARGEST_TASK))

    def _accept_death(self, span: _Span) -> None:
        """Find the deal that killed a worker, by doing those of its task one at a time."""
        place, is_found = span.places[-1], len(span.slots) == 1
        where = self._label(place) if is_found else f"at or before {self._label(place)}"
        self._stop_at(place, ChildProcessError(f"{where}: a worker died"))
        if not is_found:
            self._unsent.appendleft(span)

    def _stop_at(self, place: int, fault: Exception) -> None:
        """End with the earliest fault once the deals before it are done, as one worker would."""
        if not self._fault or place <= self._fault[0]:
            self._fault, self._task_size, self._unread_parts = (place, fault), 1, range(0)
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
        rows = np.zeros(len(span.slots), RESULT_ROW)
        rows["slot"], rows["version"] = span.slots, self._version
        if self._deals.plan.kind == SEED_RANGE:
            rows["high"], rows["low"] = span
        else:
            halves = [divmod(label, PART_SIZE) for label in self._deals.labels_at(span.places)]
            rows["high"], rows["low"] = zip(*halves, strict=True)
        self._work.fill(rows, done, self._methods)
        return rows
