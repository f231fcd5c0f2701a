"""Several cores on one deal: searchers that go about it differently, until one has a verdict."""

from concurrent.futures import FIRST_COMPLETED, wait
from functools import partial
from numbers import Integral

from lafayette._engine.flags import UNKNOWN, SearchFlags
from lafayette._engine.searcher import Decision, Searcher
from lafayette._errors import InputError, quoted
from lafayette._game.position import Position
from lafayette._workers.threads import in_background

MAX_WORKERS = 256


def race(position: Position, flags: SearchFlags, workers: int) -> tuple[Searcher, Decision]:
    """The first verdict, with the searcher that found it and can still prove it."""
    if not isinstance(workers, Integral) or not 1 <= workers <= MAX_WORKERS:
        raise InputError(f"workers must be a number from 1 to {MAX_WORKERS}, not {quoted(workers)}")
    # The plain search has only one way to go about it.
    numbers = [0] if workers == 1 or flags.plain else range(1, workers + 1)
    racers = [Searcher(position.rules, flags, number) for number in numbers]
    try:
        running = {in_background(partial(racer.solve, position)): racer for racer in racers}
        while True:
            # Not every system interrupts a lock, hence the timeout.
            for done in wait(running, timeout=0.2, return_when=FIRST_COMPLETED).done:
                racer, decision = running.pop(done), done.result()
                if decision.verdict != UNKNOWN or not running:
                    racers.remove(racer)
                    return racer, decision
    finally:
        for racer in racers:
            racer.stop()
