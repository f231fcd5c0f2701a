"""At which heights each suit's two foundations can meet in a win."""

from dataclasses import replace

from lafayette._analysis.review import Judge
from lafayette._engine.flags import UNWINNABLE, SearchFlags
from lafayette._game.cards import SUITS
from lafayette._game.position import Position

HeightVerdicts = dict[str, tuple[str | None, ...]]
"""For each suit, the verdict when 0 to 13 of its cards go up and the rest down.

It is None at a height that the suit's foundations have passed already.
"""

_SHARE = 10  # There are 56 questions, and a suit that goes nearly all down is hard to decide.


def heights(position: Position, flags: SearchFlags, *, check: bool = True) -> HeightVerdicts | None:
    """Bind one suit at a time to each height, while the others keep their rule.

    There is no answer where the game has no down foundations.
    """
    if position.rules.up_only:
        return None
    flags = replace(flags, max_nodes=max(flags.max_nodes // _SHARE, 1))
    judge = Judge(position.rules, flags, check=check)
    return {suit: _of_suit(position, suit, judge) for suit in SUITS}


def _of_suit(position: Position, suit: str, judge: Judge) -> tuple[str | None, ...]:
    def verdict(height: int | None) -> str:
        meet = {each: position.rules.height_of(each) for each in SUITS} | {suit: height}
        return judge.decide(replace(position, rules=replace(position.rules, meet=meet))).verdict

    index = SUITS.index(suit)
    still_open = range(position.up[index], 14 - position.down[index])
    is_lost = verdict(None) == UNWINNABLE  # A height only takes moves away.
    return tuple(
        None if height not in still_open else UNWINNABLE if is_lost else verdict(height)
        for height in range(14)
    )
