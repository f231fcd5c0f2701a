"""The turns of the stock that are worth making only to learn its cards.

Advice counts on no more than the top card of the waste being seen. A player who also sees the
covered cards of a turn has a fuller view, and a player who does not is never asked for them.
"""

from lafayette._game.cards import UNSEEN
from lafayette._game.moves import DRAW, REDEAL, Move
from lafayette._game.piles import talon, waste_sizes
from lafayette._game.position import Position


def free_look(view: Position) -> list[Move]:
    """Return the turns that show the unseen cards of this pass or the next, if they cost nothing.

    They cost nothing if passes are unlimited and the next pass shows the same cards as this one.
    """
    if view.redeals is not None or (view.stock and len(view.waste) % view.rules.draw):
        return []
    cards, sizes = talon(view), waste_sizes(view)[1:]
    if draws_to_unseen(view):
        sizes = sizes[: sizes.index(len(cards)) + 1]
    while sizes and not (sizes[-1] and cards[sizes[-1] - 1] == UNSEEN):
        sizes.pop()
    return [DRAW if size else REDEAL for size in sizes]


def draws_to_unseen(view: Position) -> list[Move]:
    """Return the draws until an unseen card tops the waste, or none if this pass shows none."""
    cards = talon(view)
    for draws, size in enumerate(waste_sizes(view)[1:], 1):
        if not size:
            break
        if cards[size - 1] == UNSEEN:
            return [DRAW] * draws
    return []
