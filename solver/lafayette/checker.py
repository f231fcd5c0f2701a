"""Checks a certificate that a position of Lafayette or Canfield is winnable, or that it is not.

    python checker.py FILE

This file is all that has to be believed. It needs only the standard library, shares no code with
the solver, and searches nothing. A win is a list of moves, which `play` replays. A loss is a list
of sketches, each of which stands for many positions. The opening position is covered by a listed
sketch, so is all that can follow a listed sketch, and none may be won. So play never leaves the
list, and never wins. docs/certificates.md has the format and the proof.

A set of cards is an integer with a bit for each, and a card is a set of one. A suit takes 14 bits,
from the base rank (the Ace, except in the Canfield family) up, with one to spare.
"""

import json
import re
import sys
import zlib
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

__all__ = ["check", "read"]

FORMAT = 1
MAX_BYTES = 2**29  # Of a file, zipped and unzipped.
MAX_GROWTH = 100  # By unzipping, beyond the first MiB.
MAX_VALUES = 2**25  # Of a file, since each takes far more memory than its text.

RANKS, SUITS = "A23456789TJQK", "CDSH"
SUIT = (1 << 13) - 1
ACES = 1 | 1 << 14 | 1 << 28 | 1 << 42
DECK = ACES * SUIT
BLACK = SUIT | SUIT << 28
EVEN = ACES * 0b1_0101_0101_0101
# A column stays within one chain, in which any card may lie on any that is one rank higher.
CHAINS = {
    "alternate": (DECK & (BLACK ^ EVEN), DECK & ~(BLACK ^ EVEN), 0, 0),
    "any-suit": (DECK, 0, 0, 0),
    "same-suit": (SUIT, SUIT << 14, SUIT << 28, SUIT << 42),
}
UNLIMITED = 2**62  # Redeals.
STOCK, WASTE, RESERVE, UP, DOWN, COLUMN = 0, 1, 2, 3, 7, 11  # Piles: each side has four.
ANY_RUN, WHOLE_RUN, NO_RUN = range(3)

Sets = tuple[int, int, int, int]
Found = list["Sketch"]


class Rules(NamedTuple):
    chains: Sets
    draw: int
    columns: int
    run_moves: int  # Which runs of two or more cards may move.
    fixed: int  # The cards that never leave a foundation.
    worry_back: bool
    transfer: bool
    whole_columns: bool
    any_space: bool
    space_runs: bool
    wrap: bool
    refill: bool
    waste_spaces: bool
    may_go_up: int  # The cards that an up foundation ever takes,
    may_go_down: int  # and a down one.


def cards_of(cards: int) -> list[int]:
    found = []
    while cards:
        found.append(cards & -cards)
        cards &= cards - 1
    return found


def suit_number(card: int) -> int:
    return (card - 1).bit_count() // 14


def height(card: int) -> int:
    return (card - 1).bit_count() % 14


def beneath(card: int, side: int) -> int:
    """Return the cards that lie under a card when it is on the foundation of this side."""
    suit = SUIT << 14 * suit_number(card)
    return suit & (card - 1) if side == UP else suit & ~(card - 1) & ~card


def parents(rules: Rules, card: int) -> int:
    """Return the cards that a card may lie on in a column."""
    for chain in rules.chains:
        if chain & card:  # Thirteen is odd, so a King's parents have the colours of the Twos.
            is_wrapping = rules.wrap and height(card) == 12
            return ACES & chain >> 1 if is_wrapping else chain & ACES << height(card) + 1
    return 0


def may_go(rules: Rules, side: int) -> int:
    return rules.may_go_up if side == UP else rules.may_go_down


def takes_space(rules: Rules) -> int:
    """Return the cards that an empty column takes: all, or the Sevens."""
    return DECK if rules.any_space else ACES << 6


def require(condition: object, fault: str) -> None:
    if not condition:
        raise ValueError(fault)


def play(rules: Rules, piles: list[list[int]], source: int, target: int, size: int) -> None:
    """Make a legal move on piles listed bottom first. UP or DOWN is the card's own foundation."""
    end = COLUMN + rules.columns
    require(0 <= source < end and 0 <= target < end, "there is no such column")
    origin = piles[source]
    require(0 < size <= len(origin), "the pile has too few cards")
    if source + target == STOCK + WASTE:
        require(source == STOCK or not piles[STOCK], "the stock still has cards")
        for _ in range(rules.draw if source == STOCK and len(origin) > rules.draw else len(origin)):
            piles[target].append(origin.pop())
        return
    card, is_between_columns = origin[-size], source >= COLUMN and target >= COLUMN
    require(source != STOCK and source != target, "the card cannot go from there to there")
    require(size == 1 or is_between_columns, "only columns move runs")
    if UP <= source < COLUMN:
        require(rules.worry_back, "no card may leave a foundation")
        require(not card & rules.fixed, "a base card stays on its foundation")
        require(rules.transfer or target >= COLUMN, "transfers are not allowed")
    if target < COLUMN:
        require(target in (UP, DOWN), "no card is played to that pile")
        side, target = target, target + suit_number(card)
        require(card & may_go(rules, side), "the rules keep the card from that foundation")
        require(sum(piles[target]) == beneath(card, side), "the foundation does not take the card")
    elif piles[target]:
        require(piles[target][-1] & parents(rules, card), "the column does not take the card")
    else:
        require(card & takes_space(rules), "an empty column does not take the card")
        require(size == 1 or rules.space_runs, "an empty column takes no run")
        require(source == WASTE or not rules.waste_spaces, "only the waste fills an empty column")
    if size > 1 and rules.run_moves != ANY_RUN:
        require(rules.run_moves == WHOLE_RUN and size == len(origin), "that run may not move")
    if rules.whole_columns and is_between_columns:
        require(size == len(origin), "a column moves only as a whole")
    for depth in range(size):
        piles[target].append(origin.pop(depth - size))
    if rules.refill and source >= COLUMN and not origin and piles[RESERVE]:
        origin.append(piles[RESERVE].pop())


def is_won(piles: list[list[int]]) -> bool:
    return sum([len(pile) for pile in piles[UP:COLUMN]]) == 52


class Deal(NamedTuple):
    rules: Rules
    reserve: Sequence[int]  # Bottom first.
    talon: Sequence[int]  # The waste and then the stock, in the order of drawing.


class Sketch(NamedTuple):
    """What is known of a position. A card that it does not place is *free*: it may be in a
    column, at home, in the talon after the front, or set aside (see `set_aside`)."""

    reserve: int  # How many cards are left there.
    front: int  # The first cards of what is left of the talon.
    later: int  # Cards that are in the talon, somewhere after the front.
    waste: int  # Turning can do no more for the front than with this many cards in the waste,
    redeals: int  # and this many redeals left.
    bottoms: int  # The first cards of all the columns, but perhaps not those that are `unlisted`.
    tableau: int  # Cards that are in a column.
    home: int  # Cards that are on a foundation.
    up: int  # Without transfers: some of those at home that are on an up foundation,
    down: int  # and on a down one.
    on: Sets  # Where `notes_parents`: by suit, some cards that lie on their parent of that suit.


def notes_parents(rules: Rules) -> bool:
    """Whether sketches note what a card lies on, as runs cannot move freely between parents."""
    return rules.whole_columns or rules.run_moves != ANY_RUN or rules.wrap


def lists_all(rules: Rules) -> bool:
    """Whether a sketch must list every bottom, even of the columns that stay empty once cleared."""
    is_strict = rules.whole_columns or not rules.space_runs or rules.waste_spaces
    return is_strict or (notes_parents(rules) and not rules.any_space)


def stays_empty(rules: Rules, reserve: int) -> bool:
    """Whether a column that is cleared stays empty, with this many cards in the reserve."""
    return not reserve or not rules.refill


def unlisted(rules: Rules, reserve: int) -> int:
    """Return the cards that may be bottoms although a sketch does not list them."""
    return takes_space(rules) if stays_empty(rules, reserve) and not lists_all(rules) else 0


def listed(rules: Rules, bottoms: int, reserve: int) -> int:
    """Return the bottoms that are worth listing, with this many cards in the reserve."""
    return bottoms if notes_parents(rules) else bottoms & ~unlisted(rules, reserve)


def free_cards(deal: Deal, s: Sketch) -> int:
    return DECK & ~(sum(deal.reserve[: s.reserve]) | s.front | s.later | s.tableau | s.home)


def redeals_left(rules: Rules, s: Sketch, place: int) -> int:
    """Return the most redeals left when the front's card at this place, from 1, shows; or -1."""
    if place == s.front.bit_count() or (place >= s.waste and (place - s.waste) % rules.draw == 0):
        return s.redeals
    if place % rules.draw == 0:
        return s.redeals if s.redeals == UNLIMITED else s.redeals - 1
    return -1


def first_cards(deal: Deal, cards: int, size: int) -> int:
    """Return the first `size` of these cards, in the order of the talon."""
    if size >= cards.bit_count():
        return cards
    first = 0
    for card in deal.talon:
        if card & cards and first.bit_count() < size:
            first |= card
    return first


def set_aside(deal: Deal, s: Sketch, cards: int) -> Sketch:
    """Drop these cards from the front where their leaving would not change what else can show:
    anywhere if the stock is turned singly, and otherwise in the waste of the last pass."""
    if deal.rules.draw > 1 and s.redeals > 0:
        return s
    turned = first_cards(deal, s.front, s.waste)
    gone = cards & (s.front if deal.rules.draw == 1 else turned)
    return s._replace(front=s.front & ~gone, waste=s.waste - (gone & turned).bit_count())


def covers(deal: Deal, a: Sketch, x: Sketch) -> bool:
    """Whether `a` stands for every position that `x` stands for."""
    unknown = a.tableau & ~x.tableau | a.home & ~x.home | a.up & ~x.up | a.down & ~x.down
    unknown |= a.later & ~(x.front | x.later) | a.later & a.front
    for suit in range(4):
        unknown |= a.on[suit] & ~x.on[suit]
    unknown |= a.bottoms & ~x.bottoms | x.bottoms & ~a.bottoms & ~unlisted(deal.rules, a.reserve)
    if unknown or a.reserve != x.reserve or a.redeals < x.redeals:
        return False
    x = set_aside(deal, x, ~(a.front | a.later))
    # If `a` allows the first card that `x` can show in this pass, it allows all that follow.
    size, soonest = a.front.bit_count(), x.waste if x.waste else deal.rules.draw
    is_allowed = soonest >= size or redeals_left(deal.rules, a, soonest) >= x.redeals
    return is_allowed and a.front == first_cards(deal, x.front, size)


@lru_cache(maxsize=2**16)
def unlisted_columns(cards: int, free: int, heads: int, bare: int, orphans: int) -> tuple[int, int]:
    """Count a chain's cards that can find no parent, and those of its last rank that need one.

    `heads` need none, free cards may be one, `bare` is uncovered, and `orphans` need a base card.
    """
    columns = 0
    for rank in range(13):
        twins = ACES << rank
        uncovered = (bare & twins).bit_count()
        housed = min(orphans, ((cards | free) & twins).bit_count() - uncovered)
        columns += orphans - housed
        present = max((cards & twins).bit_count(), housed + uncovered)
        orphans = max(present - (heads & twins).bit_count(), 0)
    return columns, orphans


def tally(chain: int, s: Sketch, free: int, heads: int, bare: int, orphans: int) -> tuple[int, int]:
    cards = chain & (s.tableau | bare)  # Only this chain's cards are passed, so that calls repeat.
    return unlisted_columns(cards, chain & free, chain & heads, chain & bare, orphans)


def columns_in_ring(chain: int, other: int, s: Sketch, free: int, bare: int) -> int:
    """Return a lower bound on the unlisted columns of a chain that wraps, alone or by `other`."""
    columns, carried, orphans = 0, -1, 0
    while orphans != carried:
        carried = orphans
        columns, orphans = tally(chain, s, free, s.bottoms, bare, orphans)
        if other:
            more, orphans = tally(other, s, free, s.bottoms, bare, orphans)
            columns += more
    return columns


def has_layout(rules: Rules, s: Sketch, free: int, bare: int, empty: int) -> bool:
    """Whether the sketch may have a tableau with `bare` uncovered and this many empty columns."""
    spare, may_head = rules.columns - s.bottoms.bit_count() - empty, unlisted(rules, s.reserve)
    spare = spare if may_head else min(spare, 0)
    if rules.wrap and rules.chains[0].bit_count() == 26:  # The two alternating chains join.
        return columns_in_ring(rules.chains[0], rules.chains[1], s, free, bare) <= spare
    for chain in rules.chains:
        if chain and rules.wrap:
            spare -= columns_in_ring(chain, 0, s, free, bare)
        elif chain:
            needed = sum(tally(chain, s, free, s.bottoms, bare, 0))
            if needed and sum(tally(chain, s, free, s.bottoms | may_head, bare, 0)):
                return False  # Some card has no parent, and may not start a column.
            spare -= needed
    return spare >= 0


def lying_on(s: Sketch, card: int) -> int:
    """Return the card that is known to lie on this card, or 0."""
    return s.on[suit_number(card)] & ACES << (height(card) + 12) % 13


def run_of(rules: Rules, s: Sketch, card: int) -> int:
    """With wrap, return a card and those known to be above it, on which it cannot be put."""
    run = 0
    while rules.wrap and card and not card & run:
        child = lying_on(s, card)
        run, card = run | card, child & -child
    return run


def can_show(rules: Rules, s: Sketch, free: int, card: int) -> bool:
    """Whether the card may be the top card of a column."""
    may_be_bare = card & (s.tableau | free) != 0 and not lying_on(s, card)
    return may_be_bare and has_layout(rules, s, free, card, 0)


def with_parent(on: Sets, card: int, to: int) -> Sets:
    """Note that the card now lies on its parent of the suit `to`, or with -1 on none."""
    c, d, s, h = on[0] & ~card, on[1] & ~card, on[2] & ~card, on[3] & ~card
    return c | card * (to == 0), d | card * (to == 1), s | card * (to == 2), h | card * (to == 3)


def may_be_home(rules: Rules, s: Sketch, free: int, cards: int, side: int) -> bool:
    elsewhere = ~(free | s.home) | (s.down if side == UP else s.up)
    return not cards & (elsewhere | ~may_go(rules, side))


def at_home(rules: Rules, s: Sketch, cards: int, side: int) -> Sketch:
    staying = 0 if rules.transfer else cards
    up, down = (s.up | staying, s.down) if side == UP else (s.up, s.down | staying)
    return s._replace(home=s.home | cards, up=up, down=down)


def refilled(deal: Deal, s: Sketch) -> Sketch:
    """Put the reserve's top card into the column that the last move emptied, if there is one."""
    if stays_empty(deal.rules, s.reserve) or s.bottoms.bit_count() >= deal.rules.columns:
        return s
    card = deal.reserve[s.reserve - 1]
    bottoms = listed(deal.rules, s.bottoms | card, s.reserve - 1)
    return s._replace(reserve=s.reserve - 1, bottoms=bottoms, tableau=s.tableau | card)


def to_home(found: Found, rules: Rules, s: Sketch, free: int, after: Sketch, card: int) -> None:
    """Add to `found` what follows if the card goes home. `after` is `s` with the card lifted."""
    for side in (UP, DOWN):
        under = beneath(card, side)
        is_next = card & may_go(rules, side) != 0 and may_be_home(rules, s, free, under, side)
        if is_next and (not card & s.tableau or can_show(rules, s, free, card)):
            found.append(at_home(rules, after, under | card, side))


def to_parent(found: Found, rules: Rules, s: Sketch, free: int, after: Sketch, card: int) -> bool:
    fits, choices = False, parents(rules, card) & (s.tableau | free) & ~run_of(rules, s, card)
    for suit in range(4):
        parent = choices & SUIT << 14 * suit
        if parent and (notes_parents(rules) or not fits) and can_show(rules, s, free, parent):
            fits, moved = True, after._replace(tableau=after.tableau | card)
            if notes_parents(rules):
                on = with_parent(after.on, card, suit)
                moved = moved._replace(tableau=moved.tableau | parent, on=on)
            found.append(moved)
    return fits


def to_space(found: Found, rules: Rules, s: Sketch, free: int, after: Sketch, card: int) -> None:
    is_allowed = not rules.waste_spaces or card & (s.front | s.later | free) != 0
    takes = is_allowed and stays_empty(rules, s.reserve) and card & takes_space(rules) != 0
    if takes and has_layout(rules, s, free, 0, 1):
        bottoms = listed(rules, after.bottoms | card, 0)
        found.append(after._replace(bottoms=bottoms, tableau=after.tableau | card))


def to_column(found: Found, rules: Rules, s: Sketch, free: int, after: Sketch, card: int) -> None:
    fits = to_parent(found, rules, s, free, after, card)
    if not fits or lists_all(rules) or notes_parents(rules):
        to_space(found, rules, s, free, after, card)


def to_any(found: Found, rules: Rules, s: Sketch, free: int, after: Sketch, card: int) -> None:
    to_home(found, rules, s, free, after, card)
    to_column(found, rules, s, free, after, card)


def from_column(found: Found, rules: Rules, s: Sketch, free: int, card: int) -> None:
    """Add a column card's moves: home, or where a listed bottom or a noted parent changes."""
    on = with_parent(s.on, card, -1)
    after = s._replace(bottoms=s.bottoms & ~card, tableau=s.tableau & ~card, on=on)
    to_home(found, rules, s, free, after, card)
    if card & s.bottoms:
        if rules.run_moves != NO_RUN or can_show(rules, s, free, card):
            to_parent(found, rules, s, free, after, card)
    elif (on != s.on or lists_all(rules)) and not rules.whole_columns:
        is_alone = can_show(rules, s, free, card)
        if on != s.on and (is_alone or rules.run_moves == ANY_RUN):
            to_parent(found, rules, s, free, after, card)
        if is_alone or (rules.run_moves == ANY_RUN and rules.space_runs):
            to_space(found, rules, s, free, after, card)


def from_home(found: Found, rules: Rules, s: Sketch, free: int, card: int, side: int) -> None:
    """Add a card's moves off a foundation. If the next card is home, it is on the other side."""
    pile, other = beneath(card, side) | card, UP + DOWN - side
    rest = beneath(card, other) if s.home & (card << 1 if side == UP else card >> 1) else 0
    if may_be_home(rules, s, free, pile, side) and may_be_home(rules, s, free, rest, other):
        top = at_home(rules, at_home(rules, s, pile, side), rest, other)
        after = top._replace(home=top.home & ~card, up=top.up & ~card, down=top.down & ~card)
        to_column(found, rules, top, free & ~top.home, after, card)


def successors(deal: Deal, s: Sketch) -> Found:
    """Return the sketches that, with `s`, stand for all that one move gives, before any refill."""
    rules, free, place = deal.rules, free_cards(deal, s), 0
    found = [s][:0]  # Empty, but of a type that a compiler can tell.
    if s.reserve:
        after = s._replace(reserve=s.reserve - 1, bottoms=listed(rules, s.bottoms, s.reserve - 1))
        to_any(found, rules, s, free, after, deal.reserve[s.reserve - 1])
    for card in deal.talon:
        if card & s.front:
            place += 1
            redeals = redeals_left(rules, s, place)
            if redeals >= 0:
                after = s._replace(front=s.front ^ card, waste=place - 1, redeals=redeals)
                to_any(found, rules, s, free, after, card)
    for card in cards_of(s.later):
        after = s._replace(later=s.later ^ card, waste=s.front.bit_count())
        to_any(found, rules, s, free, after, card)
    for card in cards_of(s.tableau):
        from_column(found, rules, s, free, card)
    for card in cards_of(s.home & ~rules.fixed if rules.worry_back else 0):
        from_home(found, rules, s, free, card, UP)
        from_home(found, rules, s, free, card, DOWN)
    for card in cards_of(free if lists_all(rules) and stays_empty(rules, s.reserve) else 0):
        to_space(found, rules, s, free, s, card)
    return found


def discharge(deal: Deal, owed: list[Sketch], states: list[Sketch], hints: Sequence[int]) -> None:
    """Require the hints to account for the owed sketches, last first, by a cover or by cases.

    A hint from 0 up numbers the state that covers it. Any other is the complement of a set of
    cards without which the tableau has no layout; each of them is then owed in the tableau.
    """
    for hint in hints:
        require(len(owed) > 0, "there are more hints than moves")
        s = owed.pop()
        if hint >= 0:
            require(hint < len(states), "a hint names a state that is not listed")
            require(covers(deal, states[hint], refilled(deal, s)), "a hint's state does not cover")
        else:
            free = free_cards(deal, s)
            require(not has_layout(deal.rules, s, free & hint, 0, 0), "a case is left out")
            for card in cards_of(free & ~hint):
                owed.append(s._replace(tableau=s.tableau | card))
    require(len(owed) == 0, "a move has no hint")


def check_form(deal: Deal, s: Sketch) -> None:
    require(s.reserve or s.front or s.later or s.tableau, "it may be won")
    require(0 <= s.reserve <= len(deal.reserve) and s.waste >= 0, "a pile has no such length")
    lying = s.on[0] | s.on[1] | s.on[2] | s.on[3]
    require(not (s.bottoms | lying) & ~s.tableau, "a card in a column is not in the tableau")
    require(not (s.up | s.down) & ~s.home, "a card on a foundation is not at home")
    require(notes_parents(deal.rules) or not lying, "parents are not noted under these rules")
    require(not deal.rules.transfer or not s.up | s.down, "sides are known only without transfers")


def opening(rules: Rules, piles: list[list[int]], redeals: int) -> tuple[Deal, Sketch]:
    deal = Deal(rules, piles[RESERVE], piles[WASTE] + piles[STOCK][::-1])
    bottoms, tableau, up, down, on = 0, 0, 0, 0, (0, 0, 0, 0)
    for suit in range(4):
        up, down = up | sum(piles[UP + suit]), down | sum(piles[DOWN + suit])
    for column in piles[COLUMN:]:
        bottoms, tableau = bottoms | sum(column[:1]), tableau | sum(column)
        for depth in range(1, len(column) if notes_parents(rules) else 0):
            on = with_parent(on, column[depth], suit_number(column[depth - 1]))
    reserve, front, waste, home = len(deal.reserve), sum(deal.talon), len(piles[WASTE]), up | down
    bottoms = listed(rules, bottoms, reserve)
    up, down = (0, 0) if rules.transfer else (up, down)
    return deal, Sketch(reserve, front, 0, waste, redeals, bottoms, tableau, home, up, down, on)


# Reading. Nothing is guessed: what is not understood is refused.

SWITCHES = {"worry_back": True, "transfer": True, "space_runs": True, "refill": True}
SWITCHES |= {"whole_columns": False, "any_space": False, "wrap": False, "waste_spaces": False}
STANDARD = {"draw": 3, "passes": None, "reserve": 13, "columns": 4, "build": "alternate"}
STANDARD |= {"up_only": False, "meet": None, "start": "none", "run_moves": "any"}
STANDARD |= {"open_reserve": False, **SWITCHES}
RUN_MOVES = {"any": ANY_RUN, "whole": WHOLE_RUN, "none": NO_RUN}
# How many cards each start puts at home, and which ranks may then be the base.
STARTS = {"none": (0, "A"), "first": (1, RANKS), "aces": (4, "A"), "twos": (4, "2")}
CANFIELD = {"start": "first", "worry_back": False, "any_space": True, "up_only": True}
PYSOLFC = CANFIELD | {"wrap": True, "run_moves": "whole"}
RAINBOW = PYSOLFC | {"draw": 1, "passes": 1, "build": "any-suit"}
STOREHOUSE = PYSOLFC | {"draw": 1, "passes": 3, "build": "same-suit", "start": "twos"}
GAMES: dict[str, dict[str, Any]] = {
    "lafayette": {},
    "canfield": CANFIELD,  # The old name of the next, in stored files.
    "canfield-solvitaire": CANFIELD,
    "canfield-strict": CANFIELD | {"whole_columns": True, "waste_spaces": True},
    "canfield-pysolfc": PYSOLFC,
    "superior-canfield": PYSOLFC | {"refill": False, "open_reserve": True},
    "casino-canfield": PYSOLFC | {"draw": 1, "passes": 1},
    "rainfall": PYSOLFC | {"draw": 1, "passes": 3},
    "rainbow": RAINBOW,
    "chameleon": RAINBOW | {"reserve": 12, "columns": 3},
    "storehouse": STOREHOUSE,
    "acme": STOREHOUSE | {"passes": 2, "start": "aces", "wrap": False, "run_moves": "none"},
}
MOVE = re.compile(r"(w|r|t[1-7]|(?:up|down)[CDHS])-(up|down|t[1-7])(?::([2-9]|[1-5][0-9]))?")
NAMES = {rank + suit for rank in RANKS for suit in SUITS}
PILES = {"w": WASTE, "r": RESERVE, "up": UP, "down": DOWN}
PILES |= {side + suit: PILES[side] + SUITS.index(suit) for side in ("up", "down") for suit in SUITS}
PILES |= {f"t{number + 1}": COLUMN + number for number in range(7)}


def typed(value: Any, kind: type, name: str) -> Any:
    if type(value) is not kind:
        raise ValueError(f"{name} must be of the type {kind.__name__}")
    return value


def number(value: Any, least: int, most: int, name: str) -> int:
    require(least <= typed(value, int, name) <= most, f"{name} must be from {least} to {most}")
    return int(value)


def fields(value: Any, defaults: dict[str, Any], name: str) -> dict[str, Any]:
    for key in typed(value, dict, name):
        require(key in defaults, f"{name} has the unknown field {key!r:.40}")
    return {**defaults, **value}


def named_cards(names: Any, base: int, name: str) -> list[int]:
    known = all(type(card) is str and card in NAMES for card in typed(names, list, name))
    require(known, f"{name} holds something that is not a card")
    require(len(set(names)) == len(names), f"{name} holds a card twice")
    return [1 << 14 * SUITS.index(suit) + (RANKS.index(rank) - base) % 13 for rank, suit in names]


def read_meeting(meet: Any, up_only: bool) -> tuple[int, int]:
    """Return the cards that may go up, and down. A suit whose height is null may go either way."""
    heights = meet if type(meet) is dict else dict.fromkeys(SUITS, meet)
    require(heights.keys() == set(SUITS), "meet must name each suit")
    up, down = DECK, 0 if up_only else DECK
    for index, suit in enumerate(SUITS):
        if heights[suit] is not None:
            cards = cards_of(SUIT << 14 * index)
            count = number(heights[suit], 0, 13, f"meet {suit}")
            up, down = up & ~sum(cards[count:]), down & ~sum(cards[:count])
    require(up | down == DECK, "meet contradicts up_only")
    return up, down


def every_rule(stated: Any, has_base: bool = False) -> dict[str, Any]:
    """Return every rule by name: as stated, or else as the game has it."""
    unnamed = "canfield-solvitaire" if has_base else "lafayette"
    game = typed(typed(stated, dict, "rules").get("game", unnamed), str, "game")
    require(game in GAMES, "the game is unknown")
    return fields(stated, {"game": game, **STANDARD, **GAMES[game]}, "rules")


def read_rules(rules: dict[str, Any]) -> tuple[Rules, int]:
    """Check what `every_rule` gave, and return the rules of play and the most redeals allowed."""
    for name, values in (("build", CHAINS), ("start", STARTS), ("run_moves", RUN_MOVES)):
        require(typed(rules[name], str, name) in values, f"the {name} is unknown")
    switches = {name: typed(rules[name], bool, name) for name in SWITCHES}
    typed(rules["open_reserve"], bool, "open_reserve")
    number(rules["reserve"], 0, 20, "reserve")
    draw, columns = number(rules["draw"], 1, 7, "draw"), number(rules["columns"], 1, 7, "columns")
    passes = rules["passes"]
    redeals = UNLIMITED if passes is None else number(passes, 1, 10**6, "passes") - 1
    up, down = read_meeting(rules["meet"], typed(rules["up_only"], bool, "up_only"))
    fixed = 0 if rules["start"] == "none" else ACES
    is_canfield = rules["up_only"] and rules["any_space"] and rules["meet"] is None
    require(is_canfield or not fixed, "a base rank needs up_only and any_space, and has no meet")
    chains, runs = CHAINS[rules["build"]], RUN_MOVES[rules["run_moves"]]
    of_play = Rules(chains, draw, columns, runs, fixed, may_go_up=up, may_go_down=down, **switches)
    return of_play, redeals


def read_position(data: Any) -> tuple[Rules, list[list[int]], int, int]:
    """Return the rules, the piles, the redeals left and the base rank of a valid position."""
    empty: dict[str, Any] = {"reserve": [], "stock": [], "waste": [], "up": {}, "down": {}}
    empty |= {"tableau": None, "base": "A", "redeals": None, "rules": {}}
    position = fields(data, empty, "the position")
    named = every_rule(position["rules"], "base" in data)
    rules, redeals = read_rules(named)
    require(("base" in data) == (rules.fixed != 0), "the rules contradict the base rank")
    if position["redeals"] is not None:
        require(redeals < UNLIMITED, "redeals are counted only when passes are limited")
        redeals = number(position["redeals"], 0, redeals, "redeals")
    at_start, bases = STARTS[named["start"]]
    require(position["base"] in list(bases), "the base is not a rank that the rules allow")
    base = RANKS.index(position["base"])
    piles = [named_cards(position[name], base, name) for name in ("stock", "waste", "reserve")]
    for side in ("up", "down"):
        counts = fields(position[side], dict.fromkeys(SUITS, 0), side)
        for index, suit in enumerate(SUITS):
            in_order = cards_of(SUIT << 14 * index)[:: 1 if side == "up" else -1]
            most = (sum(in_order) & may_go(rules, PILES[side])).bit_count()
            least = 1 if at_start == 4 and side == "up" else 0
            piles.append(in_order[: number(counts[suit], least, most, f"{side} {suit}")])
    columns = typed(position["tableau"], list, "the tableau")
    require(len(columns) == rules.columns, f"the tableau must have {rules.columns} columns")
    piles += [named_cards(column, base, "a column") for column in columns]
    cards = sorted(card for pile in piles for card in pile)
    require(cards == cards_of(DECK), "it must hold each card once")
    for column in piles[COLUMN:]:
        require(column or stays_empty(rules, len(piles[RESERVE])), "a column awaits its refill")
        for depth in range(1, len(column)):
            require(column[depth - 1] & parents(rules, column[depth]), "a column is not a run")
    require(len(piles[RESERVE]) <= named["reserve"], "the reserve has too many cards")
    most_in_talon = 52 - named["reserve"] - rules.columns - at_start
    require(len(piles[STOCK] + piles[WASTE]) <= most_in_talon, "the talon has too many cards")
    return rules, piles, redeals, base


@lru_cache(maxsize=2**16)
def card_set(text: str, base: int, name: str) -> int:
    return sum(named_cards(text.split(maxsplit=52), base, name))


def read_hints(hints: Any, base: int) -> list[int]:
    return [
        ~card_set(hint, base, "a hint") if type(hint) is str else number(hint, 0, 2**62, "a hint")
        for hint in typed(hints, list, "hints")
    ]


def read_state(data: Any, base: int) -> tuple[Sketch, list[int]]:
    names = ["front", "later", "bottoms", "tableau", "home", "up", "down"]
    names += [f"on{suit}" for suit in SUITS]
    counts = {"reserve": 0, "waste": 0, "redeals": UNLIMITED}
    state = fields(data, dict.fromkeys(names, "") | counts | {"hints": []}, "a state")
    reserve, waste, redeals = (number(state[name], 0, UNLIMITED, name) for name in counts)
    front, later, *sets = (card_set(typed(state[name], str, name), base, name) for name in names)
    sketch = Sketch._make([reserve, front, later, waste, redeals, *sets[:5], tuple(sets[5:])])
    return sketch, read_hints(state["hints"], base)


@lru_cache(maxsize=2**16)
def read_move(text: str) -> tuple[int, int, int]:
    if text in ("draw", "redeal"):
        return (STOCK, WASTE, 1) if text == "draw" else (WASTE, STOCK, 1)
    parts: Any = MOVE.fullmatch(text)
    require(parts, "it is not a move")
    return PILES[parts[1]], PILES[parts[2]], int(parts[3] or 1)


def check(certificate: Any) -> str:
    """Return the verdict that a certificate proves, or raise `ValueError` at its first fault."""
    step = "the certificate"
    try:
        stated = typed(certificate, dict, "it").get("format")
        require(type(stated) is int and stated == FORMAT, f"this checker reads format {FORMAT}")
        verdict = certificate.get("verdict")
        require(verdict in ("winnable", "unwinnable"), "its verdict must be winnable or unwinnable")
        proof = ["moves"] if verdict == "winnable" else ["start", "states"]
        given = fields(certificate, dict.fromkeys(["format", "verdict", "position", *proof]), "it")
        step = "the position"
        rules, piles, redeals, base = read_position(given["position"])
        step = "the proof"
        if verdict == "winnable":
            for count, move in enumerate(typed(given["moves"], list, "moves"), 1):
                step = f"move {count}"
                redeals -= move == "redeal"
                require(redeals >= 0, "no redeal is left")
                play(rules, piles, *read_move(typed(move, str, "a move")))
            step = "after the last move"
            require(is_won(piles), "some cards are not at home")
            return "winnable"
        deal, start = opening(rules, piles, redeals)
        listing = []
        for index, data in enumerate(typed(given["states"], list, "states")):
            step = f"state {index}"
            listing.append(read_state(data, base))
            check_form(deal, listing[-1][0])
        step, states = "the start", [state for state, _ in listing]
        discharge(deal, [start], states, read_hints(given["start"], base))
        for index, (state, hints) in enumerate(listing):
            step = f"state {index}"
            discharge(deal, successors(deal, state), states, hints)
        return "unwinnable"
    except ValueError as fault:
        raise ValueError(f"{step}: {fault}") from None


def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    require(len(dict(pairs)) == len(pairs), "it gives a field twice")
    return dict(pairs)


def unpacked(content: bytes) -> bytes:
    """Return the text of a file that may be gzipped. Raises `ValueError` if it is over a limit."""
    if content.startswith(b"\x1f\x8b"):
        stream, most = zlib.decompressobj(wbits=31), 2**20 + MAX_GROWTH * len(content)
        content = stream.decompress(content, min(most, MAX_BYTES + 1))
        require(len(content) < most, f"it unzips to over the limit of {MAX_GROWTH} times its size")
        is_whole = stream.eof and not stream.unused_data
        require(is_whole or len(content) > MAX_BYTES, "it is damaged")
    require(len(content) <= MAX_BYTES, f"it is over the limit of {MAX_BYTES >> 20} MiB")
    values = sum(content.count(mark) for mark in b"[{:,")
    require(values <= MAX_VALUES, f"it is over the limit of {MAX_VALUES:,} values")
    return content


def parse(content: bytes) -> Any:
    """Return the JSON in these bytes, which may be gzipped. Raises `ValueError`."""
    try:
        return json.loads(unpacked(content), object_pairs_hook=without_repeats)
    except (ValueError, RecursionError, MemoryError, zlib.error) as fault:
        cause = {RecursionError: "it is nested too deeply", MemoryError: "the memory is full"}
        raise ValueError(f"not a readable certificate: {cause.get(type(fault), fault)}") from None


def read(path: str | Path) -> Any:
    """Return the JSON in a file, which may be gzipped. Raises `OSError` or `ValueError`."""
    with Path(path).open("rb") as file:
        size = Path(path).stat().st_size or MAX_BYTES  # A pipe has none.
        require(size <= MAX_BYTES, f"it is over the limit of {MAX_BYTES >> 20} MiB")
        return parse(file.read(size + 1))


def main(arguments: list[str]) -> int:
    """Check a file, and return 0 if it proves its verdict, 1 if not, and 2 if it is unreadable."""
    status = 2
    try:
        require(len(arguments) == 1, "give one file: python checker.py FILE")
        certificate, status = read(arguments[0]), 1
        print(f"proved {check(certificate)}: {json.dumps(certificate['position'])}")
    except (OSError, ValueError) as fault:
        print(f"refused: {fault}", file=sys.stderr)
        return status
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
