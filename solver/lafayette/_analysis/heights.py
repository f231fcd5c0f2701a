"""The verdicts of a position with one suit at a time bound to each meeting height."""

from dataclasses import replace

from lafayette._engine.flags import UNKNOWN, UNWINNABLE, WINNABLE, SearchFlags
from lafayette._engine.lines import ALL_HOME, LineSearch, verdict_of
from lafayette._engine.searcher import Searcher
from lafayette._engine.threads import interruptible
from lafayette._game.cards import SUITS
from lafayette._game.position import Position

HeightVerdicts = dict[str, tuple[str | None, ...]]
"""For each suit, the verdict when its lowest 0 to 13 cards may only go up and the rest only down.

That is the rule `meet`, which also forbids transfers in the suit, so a position that needs one can
be winnable and yet lost at every height. A verdict is None at a height that the suit's
foundations have passed already.
"""

# There are 56 questions, and each gets this share of the budget: more if that would be very little.
_SHARE, _LARGEST_SHARE, _LEAST_NODES = 1000, 10, 20_000
_QUICK_NODES = 1_000
_BEAM_WIDTH, _BEAM_DETOURS = 8, 30


def heights(position: Position, flags: SearchFlags, *, check: bool = True) -> HeightVerdicts | None:
    """Decide the position with one suit at a time bound to each height, and the others as they are.

    Returns None if the game has no down foundations.
    """
    if position.rules.up_only:
        return None
    nodes = max(flags.max_nodes // _SHARE, min(flags.max_nodes // _LARGEST_SHARE, _LEAST_NODES), 1)
    searcher = Searcher(_bound(position, "C", 0).rules, replace(flags, max_nodes=nodes))
    return interruptible(lambda: {suit: _row(searcher, position, suit, check) for suit in SUITS})


def _row(searcher: Searcher, position: Position, suit: str, check: bool) -> tuple[str | None, ...]:
    """Decide a suit's heights from the top down, which is from the easiest to the hardest."""
    index = SUITS.index(suit)
    still_open = range(position.up[index], 14 - position.down[index])
    verdicts = dict.fromkeys(still_open, UNWINNABLE)
    # A height only takes moves away, so a position that is lost without one is lost at each.
    if _verdict(searcher, _bound(position, suit, None), check) != UNWINNABLE:
        for height in reversed(still_open):
            # Below an undecided height, a long search hardly ever succeeds.
            brief = verdicts.get(height + 1) == UNKNOWN
            verdicts[height] = _verdict(
                searcher, _bound(position, suit, height), check, brief=brief
            )
    return tuple(map(verdicts.get, range(14)))


def _bound(position: Position, suit: str, height: int | None) -> Position:
    meet = {each: position.rules.height_of(each) for each in SUITS} | {suit: height}
    return replace(position, rules=replace(position.rules, meet=meet))


def _verdict(searcher: Searcher, position: Position, check: bool, *, brief: bool = False) -> str:
    """Decide a position. Where a suit must go nearly all down, a beam finds most wins sooner."""
    nodes = searcher.flags.max_nodes
    verdict = verdict_of(searcher, position, check=check, nodes=min(nodes, _QUICK_NODES))
    if verdict != UNKNOWN:
        return verdict
    line = LineSearch(searcher, position).beam(_BEAM_WIDTH, _BEAM_DETOURS, nodes, few_turns=False)
    if line.home == ALL_HOME:
        return WINNABLE
    return UNKNOWN if brief else verdict_of(searcher, position, check=check)
