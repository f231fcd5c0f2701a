"""What a sketch means, said of the plain engine's positions and without the checker's help."""

from functools import lru_cache
from typing import NamedTuple

from lafayette import checker
from lafayette._game.cards import height
from lafayette._game.piles import foundation, talon

SUITS = "CDSH"
UNLIMITED = 2**62
PILES = ("tableau", "home", "up", "down")


def bits(cards, base="A"):
    return sum(1 << 14 * SUITS.index(card[1]) + height(card, base) for card in cards)


def each(cards):
    return [1 << index for index in range(cards.bit_length()) if cards >> index & 1]


def opening(position):
    rules, piles, redeals, _ = checker.read_position(position.to_dict())
    return checker.opening(rules, piles, redeals)


class Facts(NamedTuple):
    """All that a sketch could say of a position."""

    reserve: int
    talon: list
    waste: int
    redeals: int
    bottoms: int
    must_list: int  # Those of the bottoms that every sketch lists.
    tableau: int
    home: int
    up: int
    down: int
    on: tuple


@lru_cache(maxsize=50_000)
def facts(position):
    rules, base = position.rules, position.base
    columns = [column for column in position.tableau if column]
    bottoms = must_list = [column[0] for column in columns]
    is_strict = rules.whole_columns or rules.waste_spaces or not rules.space_runs
    if not is_strict and not (position.reserve and rules.refill):
        if rules.any_space:
            must_list = []
        elif rules.run_moves == "any" and not rules.wrap:
            must_list = [card for card in bottoms if card[0] != "7"]
    up, down = (
        sum(bits(foundation(position, side, suit), base) for suit in SUITS)
        for side in ("up", "down")
    )
    pairs = [(column[i], column[i + 1]) for column in columns for i in range(len(column) - 1)]
    on = tuple(bits([card for parent, card in pairs if parent[1] == suit], base) for suit in SUITS)
    cards = [bits([card], base) for card in talon(position)]
    redeals = UNLIMITED if position.redeals is None else position.redeals
    tableau = sum(bits(column, base) for column in columns)
    piles = bits(bottoms, base), bits(must_list, base), tableau, up | down, up, down, on
    return Facts(len(position.reserve), cards, len(position.waste), redeals, *piles)


@lru_cache(maxsize=50_000)
def turned(cards, waste, redeals, draw):
    """For each card of a talon, the most redeals left when it shows, or -1.

    Goes through this pass and the next, after which nothing new shows.
    """
    shows = [-1] * (cards + 1)
    for start, left in (0, redeals - (redeals < UNLIMITED)), (waste, redeals):
        for size in (*range(start, cards, draw), cards):
            shows[size] = left
    return shows[1:]


def stands_for_talon(sketch, cards, waste, redeals, draw):
    """The cards that come before one of the front, and are not in it, must be set aside."""
    places = [place for place, card in enumerate(cards) if card & sketch.front]
    end = places[-1] + 1 if places else 0
    if sum(cards[:end]) & sketch.front != sketch.front or sketch.later & ~sum(cards[end:]):
        return False
    aside = [place for place in range(end) if place not in places]
    if aside and draw > 1:
        while waste <= places[0]:  # The waste is empty but for cards that are set aside.
            waste = min(waste + draw, len(cards))
        if redeals or aside[-1] >= waste:
            return False
    waste -= sum(place < waste for place in aside)
    shows = turned(len(cards) - len(aside), waste, redeals, draw)
    allowed = turned(len(places), sketch.waste, sketch.redeals, draw)
    return redeals <= sketch.redeals and all(map(int.__le__, shows, allowed))


def stands_for(sketch, position):
    real = facts(position)
    known = [(getattr(sketch, pile), getattr(real, pile)) for pile in ("bottoms", *PILES)]
    known += [(real.must_list, sketch.bottoms), *zip(sketch.on, real.on, strict=True)]
    if sketch.reserve != real.reserve or any(said & ~true for said, true in known):
        return False
    return stands_for_talon(sketch, real.talon, real.waste, real.redeals, position.rules.draw)


def blurred(rng, sketch, position):
    """A random sketch that knows less than this one, and still stands for the position."""
    share = rng.choice([0, 0.1, 0.3, 0.7])

    def some(cards):
        return sum(card for card in each(cards) if rng.random() >= share)

    real, size = facts(position), sketch.front.bit_count()
    bottoms = real.must_list | some(rng.choice([sketch.bottoms, real.bottoms]))
    tableau, home = some(sketch.tableau) | bottoms, some(sketch.home)
    front = sum(real.talon[: rng.choice([size, rng.randint(0, size)])])
    vague = sketch._replace(
        front=front,
        later=some(sketch.front & ~front | sketch.later),
        bottoms=bottoms,
        tableau=tableau,
        home=home,
        up=some(sketch.up & home),
        down=some(sketch.down & home),
        on=tuple(some(cards & tableau) for cards in sketch.on),
    )
    redeals = rng.choice([sketch.redeals, min(sketch.redeals + 1, UNLIMITED), UNLIMITED])
    waste = sum(real.talon[: real.waste])
    kept = some(front) | front & rng.choice([0, ~waste])
    others = [
        vague._replace(waste=rng.randint(0, size), redeals=redeals),
        vague._replace(front=kept, waste=(kept & waste).bit_count()),
    ]
    return rng.choice([vague, *(other for other in others if stands_for(other, position))])
