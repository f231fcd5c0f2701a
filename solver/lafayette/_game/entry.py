"""The position of a game that lies elsewhere, from what its player can see of it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from lafayette._game.cards import SUITS, UNSEEN, Card
from lafayette._game.deals import deal
from lafayette._game.json_form import from_dict
from lafayette._game.position import Position
from lafayette._game.rules import Rules
from lafayette._game.validity import require_valid


def opening(
    rules: Rules,
    columns: Sequence[Card],
    reserve_top: Card | None = None,
    base_card: Card | None = None,
) -> Position:
    """A fresh deal, from its face-up cards. `base_card` starts a foundation in Canfield."""
    shape = deal(1, rules)
    position = replace(
        shape,
        reserve=(*[UNSEEN] * (rules.reserve - 1), reserve_top) if reserve_top else (),
        tableau=tuple((card,) for card in columns),
        stock=(UNSEEN,) * len(shape.stock),
        up=tuple(int(base_card is not None and base_card[1] == suit) for suit in SUITS),
        base=base_card[0] if base_card else shape.base,
    )
    require_valid(position, allow_unseen=True)
    return position


def entered(data: Mapping[str, Any], rules: Rules) -> Position:
    """A game in the middle, from the JSON form with ``??`` for each card that is not known."""
    return from_dict(Position, data, rules.to_dict(), allow_unseen=True)
