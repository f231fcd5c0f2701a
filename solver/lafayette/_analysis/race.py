"""Deciding one position on several cores, by searches that race for the verdict."""

from concurrent.futures import FIRST_COMPLETED, wait
from functools import partial

from lafayette._engine.flags import UNKNOWN, SearchFlags
from lafayette._engine.lines import LineSearch
from lafayette._engine.searcher import Decision, Searcher
from lafayette._engine.threads import Stop, current_stop, in_background
from lafayette._game.position import Position


def race(
    position: Position, flags: SearchFlags, workers: int, check: bool
) -> tuple[LineSearch, Decision]:
    """Search in several orders at once. Return the first search to decide, and its decision."""
    searchers = [Searcher(position.rules, flags, number) for number in range(1, workers + 1)]
    searches, stop = [LineSearch(searcher, position) for searcher in searchers], Stop()
    try:
        running = {
            in_background(partial(stop.guard, partial(search.decide, check=check))): search
            for search in searches
        }
        while True:
            current_stop().require_going()
            for done in wait(running, timeout=0.02, return_when=FIRST_COMPLETED).done:
                search, decision = running.pop(done), done.result()
                if decision.verdict != UNKNOWN or not running:
                    return search, decision
    finally:
        stop.set()
