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
    shows: list  # For each card of the talon, the most redeals left when it shows, or -1.
    redeals: int
    bottoms: int
    tableau: int
    home: int
    up: int
    down: int
    on: tuple


@lru_cache(maxsize=50_000)
def facts(position):
    rules, base = position.rules, position.base
    columns = [column for column in position.tableau if column]
    bottoms = [column[0] for column in columns]
    if not position.reserve and rules.space_runs and not rules.whole_columns:
        bottoms = [card for card in bottoms if not rules.any_space and card[0] != "7"]
    up, down = (
        sum(bits(foundation(position, side, suit), base) for suit in SUITS)
        for side in ("up", "down")
    )
    pairs = [(column[i], column[i + 1]) for column in columns for i in range(len(column) - 1)]
    on = tuple(bits([card for parent, card in pairs if parent[1] == suit], base) for suit in SUITS)
    cards = [bits([card], base) for card in talon(position)]
    redeals = UNLIMITED if position.redeals is None else position.redeals
    shows = turned(len(cards), len(position.waste), redeals, rules.draw)
    tableau = sum(bits(column, base) for column in columns)
    piles = bits(bottoms, base), tableau, up | down, up, down, on
    return Facts(len(position.reserve), cards, shows, redeals, *piles)


@lru_cache(maxsize=50_000)
def turned(cards, waste, redeals, draw):
    """Goes through this pass and the next, after which nothing new shows."""
    shows = [-1] * (cards + 1)
    for start, left in (0, redeals - (redeals < UNLIMITED)), (waste, redeals):
        for size in (*range(start, cards, draw), cards):
            shows[size] = left
    return shows[1:]


def stands_for(sketch, position):
    real, size = facts(position), sketch.front.bit_count()
    known = [(getattr(sketch, pile), getattr(real, pile)) for pile in PILES]
    known += [(sketch.later, sum(real.talon[size:])), *zip(sketch.on, real.on, strict=True)]
    if (sketch.reserve, sketch.bottoms) != (real.reserve, real.bottoms):
        return False
    if any(said & ~true for said, true in known) or sketch.front != sum(real.talon[:size]):
        return False
    allowed = turned(size, sketch.waste, sketch.redeals, position.rules.draw)
    return real.redeals <= sketch.redeals and all(map(int.__le__, real.shows, allowed))


def blurred(rng, sketch, position):
    """A random sketch that knows less than this one, and still stands for the position."""
    share = rng.choice([0, 0.1, 0.3, 0.7])

    def some(cards):
        return sum(card for card in each(cards) if rng.random() >= share)

    tableau, home = some(sketch.tableau) | sketch.bottoms, some(sketch.home)
    size = sketch.front.bit_count()
    front = sum(facts(position).talon[: rng.choice([size, rng.randint(0, size)])])
    vague = sketch._replace(
        front=front,
        later=some(sketch.front & ~front | sketch.later),
        tableau=tableau,
        home=home,
        up=some(sketch.up & home),
        down=some(sketch.down & home),
        on=tuple(some(cards & tableau) for cards in sketch.on),
    )
    redeals = rng.choice([sketch.redeals, min(sketch.redeals + 1, UNLIMITED), UNLIMITED])
    turned_otherwise = vague._replace(waste=rng.randint(0, size), redeals=redeals)
    return turned_otherwise if share and stands_for(turned_otherwise, position) else vague
