"""Where each suit's two foundations meet: the values of the rule `meet`, and the policies.

A suit's *height* is how many of its cards go up. A *policy* is a function from an opening position
to a height for each suit. Given to `meet`, it restricts the game; given to `policy`, it only
orders the moves of the search.
"""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from numbers import Integral
from typing import Any, NamedTuple, NoReturn

from lafayette._errors import InputError, counted, quoted
from lafayette._game.cards import SUIT_NAMES, SUITS, UNSEEN, Card, Pile, height, parse_card
from lafayette._plugins import FAILURES, Plugin, failure, plugin_name

Position = Any  # A position holds its rules, so its class cannot be imported here.

FREE = "free"  # How a suit without a height is written.

PolicyFunction = Callable[[Position], Mapping[str, int]]
Policy = str | PolicyFunction

_PAIR = re.compile(r"([^\s\d=:,;-])\s*[=:]?\s*([0-9]{1,9}|free)(?:[\s,;]+|$)", re.IGNORECASE)
_FORMS = "a number from 0 to 13, one for each suit such as C=9,D=8,H=9,S=10"


class Heights(dict[str, int | None]):
    """A height for each suit, or None where it is free. It never changes, so rules can hold it."""

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(tuple(self.items()))

    def __reduce__(self) -> tuple[Any, ...]:
        return Heights, (dict(self),)

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError("the heights of a Rules never change: make new rules")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse


class OwnPolicy(Plugin):
    """A user's policy, which goes by its name, ``module:name``, and is imported on first use."""

    role = "policy"


Meet = int | Heights | str | None


def own_policy(policy: Policy) -> OwnPolicy:
    """Wrap a user's function, or its name ``module:name``, as a policy."""
    if isinstance(policy, str):
        return policy if isinstance(policy, OwnPolicy) else OwnPolicy(policy)
    named = OwnPolicy(plugin_name(policy))
    named.function = policy
    return named


def checked_meet(value: object) -> Meet:
    """Return the canonical form of a value of `meet`, or raise `InputError`."""
    if isinstance(value, OwnPolicy) or callable(value):
        return own_policy(value)
    if isinstance(value, Mapping):
        return _by_suit(list(value.items()))
    if isinstance(value, str):
        text = value.strip()
        if text.lower() in BUILT_IN:
            return text.lower()
        if text and not _PAIR.sub("", text):
            return _by_suit(_PAIR.findall(text))
        if ":" in text:
            return OwnPolicy(text)
    with suppress(InputError):
        return _height(value, "meet")
    policies = f"a policy ({', '.join(BUILT_IN)} or module:name)"
    raise InputError(f"meet must be {_FORMS}, {policies} or {FREE}, not {quoted(value)}")


def _by_suit(pairs: list[tuple[object, object]]) -> Meet:
    heights: dict[str, int | None] = {}
    for name, value in pairs:
        ace = parse_card(f"A{name}")
        if not ace:
            raise InputError(f"meet names the suit {quoted(name)}; use C, D, H and S")
        if ace[1] in heights:
            raise InputError(f"meet gives the suit {ace[1]} twice")
        heights[ace[1]] = _height(value, f"meet {ace[1]}")
    if missing := [suit for suit in SUITS if suit not in heights]:
        raise InputError(f"meet lacks {' and '.join(missing)}: give each suit a height, or {FREE}")
    if len(set(heights.values())) == 1:
        return heights["C"]
    return Heights({suit: heights[suit] for suit in SUITS})


def _height(value: object, name: str) -> int | None:
    if value is None or (isinstance(value, str) and value.strip().lower() == FREE):
        return None
    if isinstance(value, str) and re.fullmatch("[0-9]{1,9}", value.strip()):
        value = int(value)
    if not _is_height(value):
        raise InputError(f"{name} must be a whole number from 0 to 13, not {quoted(value)}")
    return int(value)  # type: ignore[call-overload,no-any-return]


def _is_height(value: object) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool) and 0 <= int(value) <= 13


def meet_text(meet: object) -> str:
    """Return the value as it is typed after ``--meet``."""
    if isinstance(meet, Mapping):
        return ",".join(f"{suit}={meet_text(count)}" for suit, count in meet.items())
    return FREE if meet is None else str(meet)


def meet_phrase(meet: Any) -> str:
    """Return the rule's value in a player's words, to follow "with"."""
    if meet is None:
        return "foundations that meet anywhere"
    if isinstance(meet, int):
        return f"{counted(meet, 'card')} of each suit going up"
    if isinstance(meet, OwnPolicy):
        return f"foundations that meet where {meet} says"
    if isinstance(meet, str):
        return f"foundations that meet {BUILT_IN[meet].words} ({meet})"
    names = {suit: SUIT_NAMES[suit].removesuffix("s") for suit in SUITS}
    *others, last = (counted(meet[suit], names[suit]) for suit in SUITS if meet[suit] is not None)
    return f"{', '.join(others)} and {last} going up" if others else f"{last} going up"


def policy_heights(policy: str, position: Position, seed: int | None = None) -> dict[str, int]:
    """Return a policy's height for each suit. The position may be a player's view.

    An error in a user's own policy names the seed or the position.
    """
    if not isinstance(policy, OwnPolicy):
        built_in = BUILT_IN[policy]
        if built_in.reads_cards and UNSEEN in position.reserve + position.stock + position.waste:
            raise InputError(
                f"meet {policy} reads cards that a player has not seen: give the heights "
                f"themselves, or a policy that needs only the face-up cards"
            )
        return {suit: _within_reach(position, suit, built_in.height) for suit in SUITS}

    def error(cause: str) -> InputError:
        place = f"seed {seed}" if seed else f"the position {position.to_dict()}"
        return InputError(f"policy {policy}: {cause}, at {place}")

    function = policy.ready()
    try:
        answer = function(position)
    except FAILURES as raised:
        raise error(failure(raised)) from raised
    if not isinstance(answer, Mapping) or set(answer) != set(SUITS):
        example = dict.fromkeys(SUITS, 7)
        raise error(f"it must return a count for each suit, as {example}, not {quoted(answer, 60)}")
    for suit, count in answer.items():
        if not _is_height(count):
            raise error(f"{suit} must be a whole number from 0 to 13, not {quoted(count)}")
    return {suit: int(answer[suit]) for suit in SUITS}


def _within_reach(position: Position, suit: str, policy: Callable[[Position, str], int]) -> int:
    """Return the height nearest to the policy's that the foundations have not passed."""
    index = SUITS.index(suit)
    return max(position.up[index], min(policy(position, suit), 13 - position.down[index]))


# The built-in policies. Each gives the height of one suit.


def _meeting_point(position: Position, suit: str) -> int:
    """Return the suit's mean height, weighted towards the cards likely to be freed last."""
    front = (position.waste + position.stock[::-1])[:9]
    late: list[tuple[Card, int]] = [("7" + suit, 200)]
    late += [(card, depth**2) for depth, card in enumerate(position.reserve[::-1], 1)]
    late += [(card, 3 * (9 - place) ** 2) for place, card in enumerate(front)]
    total = sum(weight for card, weight in late if card[1] == suit)
    moment = sum(weight * height(card) for card, weight in late if card[1] == suit)
    return (moment + total // 2) // total


class Costs(NamedTuple):
    """What a blocked card costs, by where it lies. experiments/fit_heights.py fits these."""

    centre: float  # A height costs the square of its distance from here.
    first_turn: int
    two_turns: int
    reserve: int


BEST, VISIBLE = Costs(8.9, 16, 2, 4), Costs(8.9, 8, 2, 0)


def _fewest_blocked(costs: Costs, position: Position, suit: str) -> int:
    """Return the cheapest height. A card is blocked if it covers one that goes home first."""
    drawn, draw = position.waste + position.stock[::-1], position.rules.draw
    piles: list[tuple[int, Pile, Pile]] = [(costs.first_turn, drawn[:draw], ())]
    piles.append((costs.two_turns, drawn[: 2 * draw], ()))
    if costs.reserve:  # A column's card counts as lying on top of the reserve.
        piles.append((costs.reserve, position.reserve, sum(position.tableau, ())))
    total = [(count - costs.centre) ** 2 for count in range(14)]
    for cost, pile, on_top in piles:
        deeper: list[int] = []
        for card in (card for card in (*pile, *on_top) if card[1] == suit):
            own = height(card)
            for count in range(14) if deeper else ():
                total[count] += cost * (min(deeper) < own if own < count else max(deeper) > own)
            if card in pile:
                deeper.append(own)
    return total.index(min(total))


class BuiltIn(NamedTuple):
    """A built-in policy."""

    height: Callable[[Position, str], int]
    words: str  # To follow "foundations that meet".
    reads_cards: bool = True

    def __call__(self, position: Position, suit: str) -> int:
        return self.height(position, suit)


BUILT_IN = {
    "best": BuiltIn(partial(_fewest_blocked, BEST), "where the fewest cards are blocked"),
    "visible": BuiltIn(partial(_fewest_blocked, VISIBLE), "where the stock blocks the fewest"),
    "meeting-point": BuiltIn(_meeting_point, "near the cards that are freed last"),
    "balanced": BuiltIn(lambda position, suit: 6, "between the Six and the Seven", False),
    "up-first": BuiltIn(lambda position, suit: 13, "above the King", False),
    "down-first": BuiltIn(lambda position, suit: 0, "below the Ace", False),
}
