"""What turning the stock can reach. Turning changes only how the talon is split."""

from lafayette._game.cards import Pile
from lafayette._game.moves import DRAW, REDEAL, Move
from lafayette._game.piles import Piles, talon


def next_turn(position: Piles) -> Move | None:
    """The one legal turn, if there is one."""
    if position.stock:
        return DRAW
    return REDEAL if position.waste and position.redeals != 0 else None


def waste_sizes(position: Piles) -> list[int]:
    """Each size that turning can give the waste, in order from its own. A later 0 is a redeal."""
    cards, draw = len(position.stock) + len(position.waste), position.rules.draw
    this_pass = [*range(len(position.waste), cards, draw), cards]
    next_pass = range(0, cards, draw) if position.redeals != 0 else ()
    return list(dict.fromkeys([*this_pass, *next_pass]))


def shown_cards(position: Piles) -> Pile:
    """The cards that turning can bring to the top of the waste, soonest first."""
    cards = talon(position)
    return tuple(cards[size - 1] for size in waste_sizes(position) if size)
