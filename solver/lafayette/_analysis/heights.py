"""The verdicts of a position with one suit at a time bound to each meeting height."""

from dataclasses import replace

from lafayette._analysis.review import Judge
from lafayette._engine.flags import UNWINNABLE, SearchFlags
from lafayette._game.cards import SUITS
from lafayette._game.position import Position

HeightVerdicts = dict[str, tuple[str | None, ...]]
"""For each suit, the verdict when its lowest 0 to 13 cards may only go up and the rest only down.

That is the rule `meet`, which also forbids transfers in the suit, so a position that needs one can
be winnable and yet lost at every height. A verdict is None at a height that the suit's
foundations have passed already.
"""

_SHARE = 10  # There are 56 questions, and a suit that goes nearly all down is hard to decide.


def heights(position: Position, flags: SearchFlags, *, check: bool = True) -> HeightVerdicts | None:
    """Decide the position with one suit at a time bound to each height, and the others as they are.

    Returns None if the game has no down foundations.
    """
    if position.rules.up_only:
        return None
    flags = replace(flags, max_nodes=max(flags.max_nodes // _SHARE, 1))
    judge = Judge(position.rules, flags, check=check)
    return {suit: _of_suit(position, suit, judge) for suit in SUITS}


def _of_suit(position: Position, suit: str, judge: Judge) -> tuple[str | None, ...]:
    def verdict(height: int | None) -> str:
        meet = {each: position.rules.height_of(each) for each in SUITS} | {suit: height}
        return judge.verdict(replace(position, rules=replace(position.rules, meet=meet)))

    index = SUITS.index(suit)
    still_open = range(position.up[index], 14 - position.down[index])
    is_lost = verdict(None) == UNWINNABLE  # A height only takes moves away.
    return tuple(
        None if height not in still_open else UNWINNABLE if is_lost else verdict(height)
        for height in range(14)
    )
