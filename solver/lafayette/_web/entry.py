"""Converts between a position and the entry form, in which a player taps in a game from elsewhere.

The form's content is a *draft*. It lists the named cards of each pile, gives each foundation by
its top card, and counts the unknown cards under the reserve and the waste. Whatever is left of
the deck is the unknown rest of the stock.
"""

from itertools import takewhile

from lafayette._errors import InputError, InvalidPositionError, counted
from lafayette._formats.json_form import position_from_dict
from lafayette._game.cards import DECK, SUITS, UNSEEN, Card, height
from lafayette._game.deals import starting_cards
from lafayette._game.moves import COLUMNS, SIDES
from lafayette._game.piles import foundation, pile_name
from lafayette._game.position import Position
from lafayette._game.rules import STARTS, Rules
from lafayette._present.browser import Data
from lafayette._present.browser_forms import entry_rows
from lafayette._web.fields import cards_field, field, rules_field

_COUNTED_PILES = ("r", "w")


def blank_draft(rules: Rules) -> Data:
    """Return the draft of a game in which nothing has been entered yet."""
    if isinstance(rules.meet, str):
        raise InputError("a policy needs the hidden cards: choose how many of each suit go up")
    return {
        "rules": rules.to_dict(),
        "atStart": True,
        "piles": {},
        "hidden": {"r": _face_down_in_reserve(rules), "w": 0},
        "redeals": None if rules.passes is None else rules.passes - 1,
    }


def draft_of(position: Position) -> Data:
    """Return the draft that describes a position, with every card that it names."""
    homes = {side: [foundation(position, side, suit) for suit in SUITS] for side in SIDES}
    piles = {side: [cards[-1] for cards in homes[side] if cards] for side in SIDES}
    piles["base"] = [cards[0] for cards in homes["up"] if cards][:1]
    piles |= zip(COLUMNS, map(list, position.tableau), strict=False)
    hidden = {}
    for name, cards in (("r", position.reserve), ("w", position.waste), ("stock", position.stock)):
        hidden[name] = len(list(takewhile(UNSEEN.__eq__, cards)))
        piles[name] = list(cards[hidden[name] :])
    piles["stock"].reverse()
    content = {"atStart": False, "piles": piles, "hidden": hidden, "redeals": position.redeals}
    return blank_draft(position.rules) | content


def stock_count(draft: Data) -> int:
    """Return how many cards a draft leaves for the stock. It is negative if there are too many."""
    return _stock_count(_without_stock(draft, _piles(draft)))


def position_of(draft: Data) -> Position:
    """Return the position that a draft describes, or say what is wrong with it."""
    rules, piles = rules_field(draft), _piles(draft)
    at_start = field(draft, "atStart", bool)
    for row in entry_rows(rules, at_start=at_start):
        if row["needs"] and len(piles[row["name"]]) != row["needs"]:
            raise InputError(f"{row['title'].lower()} needs {counted(row['needs'], 'card')}")
    data = _without_stock(draft, piles)
    for name, cards in (("r", data["reserve"]), ("w", data["waste"])):
        if cards[-1:] == [UNSEEN]:
            raise InputError(f"name the top card of {pile_name(name)}, or set its count to 0")
    unknown = _stock_count(data) - len(piles["stock"])
    if unknown < 0:
        raise InputError(f"that is {counted(-unknown, 'card')} more than the deck has")
    redeals = blank_draft(rules)["redeals"]
    data["redeals"] = redeals if at_start else draft.get("redeals")
    data["stock"] = [UNSEEN] * unknown + piles["stock"][::-1]
    try:
        return position_from_dict(data, rules.to_dict(), allow_unseen=True)
    except InvalidPositionError as error:
        # The form has room for one fault, and the later ones mostly follow from the first.
        raise InputError(error.faults[0]) from None


def _face_down_in_reserve(rules: Rules) -> int:
    return 0 if rules.open_reserve else max(0, rules.reserve - 1)


def _piles(draft: Data) -> dict[str, list[Card]]:
    """Return the cards of each pile. A pile that the form does not show is empty."""
    tapped = field(draft, "piles", dict)
    piles: dict[str, list[Card]] = {
        name: [] for name in ("base", "stock", *_COUNTED_PILES, *SIDES, *COLUMNS)
    }
    for row in entry_rows(rules_field(draft), at_start=field(draft, "atStart", bool)):
        if row["name"] in tapped:
            piles[row["name"]] = cards_field(tapped, row["name"])
    if any(UNSEEN in piles[name] for name in ("base", *SIDES)):
        raise InputError("the cards of the foundations lie face up, so they must be named")
    return piles


def _without_stock(draft: Data, piles: dict[str, list[Card]]) -> Data:
    """Return the JSON form of the position, all but its stock."""
    rules = rules_field(draft)
    hidden = blank_draft(rules)["hidden"] if draft["atStart"] else field(draft, "hidden", dict)
    reserve, waste = (_unknown_cards(hidden, name) + piles[name] for name in _COUNTED_PILES)
    first = next(iter(piles["base"]), DECK[0])
    base = STARTS[rules.start].rank or first[0]
    up = {card[1]: 1 for card in starting_cards(rules, first)}
    up |= {card[1]: height(card, base) + 1 for card in piles["up"]}
    down = {card[1]: 13 - height(card) for card in piles["down"]}
    tableau = [piles[name] for name in COLUMNS[: rules.columns]]
    data = {"reserve": reserve, "tableau": tableau, "waste": waste, "up": up}
    return data | ({"base": base} if rules.has_base else {"down": down})


def _unknown_cards(hidden: Data, name: str) -> list[Card]:
    count = hidden.get(name, 0)
    if type(count) is not int or not 0 <= count < len(DECK):
        raise InputError(f"count the unknown cards of {pile_name(name)} from 0 to {len(DECK) - 1}")
    return [UNSEEN] * count


def _stock_count(data: Data) -> int:
    at_home: int = sum(sum(data.get(side, {}).values()) for side in SIDES)
    return len(DECK) - at_home - sum(map(len, [data["reserve"], data["waste"], *data["tableau"]]))
