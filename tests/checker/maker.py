"""A naive maker of certificates, for small positions. It shares nothing with the solver."""

from heapq import heappop, heappush
from itertools import takewhile

from checker.meaning import PILES, SUITS, UNLIMITED, each, opening
from lafayette import checker
from lafayette._game.cards import card_at


class TooLargeError(Exception):
    pass


def loss(position, vague=0, limit=300):
    """The certificate that lists all that can follow, or None if some of that may be won.

    The `vague` cards are left free wherever they can be. With none, None means winnable.
    """
    deal, start = opening(position)
    numbers, states, waiting = {}, [], []

    def settled(owed):
        hints = []
        while owed:
            if len(hints) > 4 * limit:  # Cases within cases can multiply without bound.
                raise TooLargeError
            sketch = owed.pop()
            free = checker.free_cards(deal, sketch)
            cases = _cases(deal.rules, sketch, free) if free else None
            if cases is not None:
                hints.append(names(cases, position.base))
                owed += [sketch._replace(tableau=sketch.tableau | card) for card in each(cases)]
                continue
            state = _without(deal, checker.refilled(deal, sketch), vague)
            if state not in numbers:
                numbers[state] = len(states)
                states.append(state)
                heappush(waiting, (_distance(state), numbers[state]))
            hints.append(numbers[state])
        return hints

    first, hints = settled([start]), {}
    while waiting:
        _, number = heappop(waiting)
        state = states[number]
        if not (state.reserve or state.front or state.later or state.tableau):
            return None
        if len(hints) > limit:
            raise TooLargeError
        hints[number] = settled(checker.successors(deal, state))
    listed = [written(state, hints[number], position.base) for number, state in enumerate(states)]
    return heading(position, "unwinnable") | {"start": first, "states": listed}


def heading(position, verdict):
    return {"format": 1, "verdict": verdict, "position": position.to_dict()}


def _distance(sketch):
    """Those nearest to a win go first, so that a win is soon found."""
    return sketch.reserve + (sketch.front | sketch.later).bit_count(), sketch.tableau.bit_count()


def _cases(rules, sketch, free):
    """Free cards of one rank of which the tableau must hold one. 0 if it has no layout at all."""
    for cards in (0, *(free & checker.ACES << rank for rank in range(13))):
        if not checker.has_layout(rules, sketch, free & ~cards, 0, 0):
            return cards
    return None


def _without(deal, sketch, vague):
    front = [card for card in deal.talon if card & sketch.front]
    front = list(takewhile(lambda card: not card & vague, front))
    return sketch._replace(
        front=sum(front),
        later=(sketch.front | sketch.later) & ~sum(front) & ~vague,
        waste=min(sketch.waste, len(front)),
        tableau=sketch.tableau & ~vague | sketch.bottoms,
        on=tuple(cards & ~vague for cards in sketch.on),
        **{pile: getattr(sketch, pile) & ~vague for pile in ("home", "up", "down")},
    )


def names(cards, base):
    places = (divmod(card.bit_length() - 1, 14) for card in each(cards))
    return " ".join(card_at(height, SUITS[suit], base) for suit, height in places)


def written(sketch, hints, base):
    sets = {pile: getattr(sketch, pile) for pile in ("front", "later", "bottoms", *PILES)}
    sets |= {f"on{suit}": cards for suit, cards in zip(SUITS, sketch.on, strict=True)}
    state = {"reserve": sketch.reserve, "waste": sketch.waste, "hints": hints}
    state |= {pile: names(cards, base) for pile, cards in sets.items()}
    state = {name: value for name, value in state.items() if value}
    return state | ({"redeals": sketch.redeals} if sketch.redeals < UNLIMITED else {})
