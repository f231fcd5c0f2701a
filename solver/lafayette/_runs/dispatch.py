"""The loop of a batch: cut what is left into tasks, keep the pool full, store what returns."""

from collections import deque
from concurrent.futures import Future
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import NamedTuple

import numpy as np

from lafayette._engine.flags import LOST, METHODS, VERDICTS, WON
from lafayette._errors import SolverError
from lafayette._runs.parts import part_numbers, slots_within
from lafayette._runs.pool import Pool
from lafayette._runs.progress import progress_bar
from lafayette._runs.rows import RESULT_ROW, Rows, SlotNumbers, labels, name_codes
from lafayette._runs.sources import Source
from lafayette._runs.task import Done, Job, Share
from lafayette._runs.writer import Writer
from lafayette._version import __version__

_LARGEST_TASK = 8192
_WAKE_SECONDS = 0.2
_MOST_FAILURES = 10  # So that one deal that fails its check does not hold up all the others.
_LAST_PARTS = 10  # These are read at once, and done from both ends.


class _Span(NamedTuple):
    part: int
    slots: SlotNumbers


class Dispatcher:
    def __init__(self, source: Source, job: Job, pool: Pool, writer: Writer) -> None:
        self._source, self._job, self._pool, self._writer = source, job, pool, writer
        self._unread_parts = part_numbers(source.plan.places)
        self._unsent: deque[_Span] = deque()
        self._in_flight: dict[Future[Done], _Span] = {}
        self._returned: SimpleQueue[Future[Done]] = SimpleQueue()
        self._task_size, self._from_end = 1, False
        self._failures: list[tuple[int, str]] = []
        self._deals_to_do = source.plan.count
        self._bar = progress_bar(self._deals_to_do)

    def run(self) -> None:
        """However this ends, the results that have come back are stored."""
        try:
            while self._unread_parts or self._unsent or self._in_flight:
                if not self._must_read():
                    self._send()
                if self._must_read():
                    self._read_next_part()
                    self._receive(wait=0)
                else:
                    self._receive(wait=_WAKE_SECONDS)
                self._writer.store_if_due()
            self._writer.store()
        except BaseException:
            self._writer.store()
            raise
        finally:
            self._bar.close()
        if self._failures:
            raise self._failed()

    def _must_read(self) -> bool:
        return bool(self._unread_parts) and not (self._unsent and self._unread_parts[_LAST_PARTS:])

    def _read_next_part(self) -> None:
        part, self._unread_parts = self._unread_parts[0], self._unread_parts[1:]
        asked = slots_within(self._source.plan.places, part)
        slots = self._writer.to_do(part, asked, self._job.check)
        self._deals_to_do -= len(asked) - len(slots)
        self._bar.total = self._deals_to_do
        if len(slots):
            self._unsent.append(_Span(part, slots))

    def _send(self) -> None:
        workers = self._pool.size()
        while self._unsent and len(self._in_flight) < workers * self._pool.backlog:
            # A hard deal near the end would otherwise start last, with the other workers idle.
            self._from_end = workers > 1 and not self._unread_parts and not self._from_end
            part, slots = self._cut_last() if self._from_end else self._cut_first()
            share = Share(self._source.take(part, slots), 4 * self._pool.task_seconds)
            future = self._pool.submit(share)
            self._in_flight[future] = _Span(part, slots)
            future.add_done_callback(self._returned.put)

    def _cut_first(self) -> _Span:
        part, slots = self._unsent.popleft()
        if len(rest := slots[self._task_size :]):
            self._unsent.appendleft(_Span(part, rest))
        return _Span(part, slots[: self._task_size].copy())

    def _cut_last(self) -> _Span:
        part, slots = self._unsent.pop()
        if len(rest := slots[: -self._task_size]):
            self._unsent.append(_Span(part, rest))
        return _Span(part, slots[-self._task_size :].copy())

    def _receive(self, wait: float) -> None:
        with suppress(Empty):
            self._accept(self._returned.get(timeout=wait))
            while True:
                self._accept(self._returned.get_nowait())

    def _accept(self, future: Future[Done]) -> None:
        part, slots = self._in_flight.pop(future)
        done = future.result()
        count = len(done.outcomes)
        if count:
            self._writer.add(part, self._rows(_Span(part, slots[:count]), done))
            self._bar.update(count)
        if done.failure and len(slots) == 1:
            self._fail(_Span(part, slots), done.failure)
            return
        # The first deal that is left over may have stalled or failed the task, so it goes alone.
        for rest in (slots[count + 1 :], slots[count : count + 1]):
            if len(rest):
                self._unsent.appendleft(_Span(part, rest))
        # Tasks shrink at once when deals are hard, so that no worker sits on a queue of them.
        fitting = int(count * self._pool.task_seconds / max(done.seconds, 1e-6))
        self._task_size = max(1, min(fitting, max(self._task_size, 2 * count), _LARGEST_TASK))

    def _fail(self, deal: _Span, cause: str) -> None:
        row = np.zeros(1, RESULT_ROW)
        row["slot"] = deal.slots
        self._source.label(deal.part, row)
        self._failures.append((labels(row)[0], cause))
        if len(self._failures) == _MOST_FAILURES:
            raise self._failed()

    def _failed(self) -> SolverError:
        (first, cause), *others = sorted(self._failures)
        also = f" So did {', '.join(str(label) for label, _ in others)}." if others else ""
        return SolverError(
            f"{self._source.plan.label} {first} failed its check: {cause.rstrip('.')}.{also} "
            f"What is stored is kept"
        )

    def _rows(self, span: _Span, done: Done) -> Rows:
        rows, flags = np.zeros(len(span.slots), RESULT_ROW), self._job.flags
        rows["slot"], rows["nodes"] = span.slots, done.outcomes["nodes"]
        rows["verdict"] = name_codes(VERDICTS)[done.outcomes["verdict"]]
        rows["method"] = name_codes(METHODS)[done.outcomes["method"]]
        rows["version"] = name_codes([__version__])[0]
        rows["max_nodes"], rows["memory"] = flags.max_nodes, flags.memory
        rows["checked"] = (rows["verdict"] == WON) & self._job.check
        rows["certified"] = (rows["verdict"] == LOST) & self._job.check
        self._source.label(span.part, rows)
        return rows
