"""Several cores on one deal: searchers that go about it differently, until one has a verdict."""

from concurrent.futures import FIRST_COMPLETED, wait
from functools import partial
from numbers import Integral

from lafayette._engine.flags import UNKNOWN, SearchFlags
from lafayette._engine.searcher import Decision, Searcher
from lafayette._engine.threads import Stop, current_stop, in_background
from lafayette._errors import InputError, quoted
from lafayette._game.position import Position

MAX_WORKERS = 256


def race(position: Position, flags: SearchFlags, workers: int) -> tuple[Searcher, Decision]:
    """The first verdict, with the searcher that found it and can still prove it."""
    if not isinstance(workers, Integral) or not 1 <= workers <= MAX_WORKERS:
        raise InputError(f"workers must be a number from 1 to {MAX_WORKERS}, not {quoted(workers)}")
    # The plain search has only one way to go about it.
    numbers = [0] if workers == 1 or flags.plain else range(1, workers + 1)
    racers = [Searcher(position.rules, flags, number) for number in numbers]
    stop = Stop()
    try:
        running = {
            in_background(partial(stop.guard, partial(r.solve, position))): r for r in racers
        }
        while True:
            current_stop().require_going()
            for done in wait(running, timeout=0.02, return_when=FIRST_COMPLETED).done:
                racer, decision = running.pop(done), done.result()
                if decision.verdict != UNKNOWN or not running:
                    return racer, decision
    finally:
        stop.set()
