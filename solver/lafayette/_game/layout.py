"""A position as labelled lines of text, which `layout_reader` reads back."""

from lafayette._game.cards import SUITS, Pile
from lafayette._game.moves import SIDES
from lafayette._game.piles import Piles, foundation


def layout(position: Piles) -> str:
    return "\n".join([*pile_lines(position), f"rules: {position.rules}"])


def pile_lines(position: Piles) -> list[str]:
    piles = {
        "reserve (top last):": position.reserve,
        **{f"column {n} (top last):": cards for n, cards in enumerate(position.tableau, 1)},
        "stock (next first):": position.stock[::-1],
        "waste (top last):": position.waste,
    }
    width = max(map(len, piles))
    lines = [_line(label, cards, width) for label, cards in piles.items()]
    lines += [_line(f"{side}:", _tops(position, side), len("down:")) for side in SIDES]
    if position.rules.game == "canfield":
        lines[-1] = f"base: {position.base}"
    if position.redeals is not None:
        lines.append(f"redeals: {position.redeals}")
    return lines


def _tops(position: Piles, side: str) -> Pile:
    return tuple(card for suit in SUITS for card in foundation(position, side, suit)[-1:])


def _line(label: str, cards: Pile, width: int) -> str:
    return " ".join([label.ljust(width), *cards]).rstrip()
