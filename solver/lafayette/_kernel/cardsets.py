"""Cards, sets of cards and steps, as numbers.

A card is a number, 14 * lane + height, and a set of cards is the mask of those bits.

    bit   54 ...... 42   40 ...... 28   26 ...... 14   12 ...... 0
          K  hearts  A   K  spades  A   K diamonds A   K  clubs  A

Colours alternate from lane to lane, so twins (same rank and colour) lie 28 bits apart. The
spare bit after each lane keeps a shift by one rank from spilling into the next suit.
Heights count from the base rank, which turns Canfield into a variant of Lafayette.
"""

from lafayette._kernel.machine import inlined

LANE_SUITS = "CDSH"
STRIDE = 14
TWIN = 2 * STRIDE
SEVEN = 6
KING = 12

LANE = (1 << 13) - 1
ACES = sum(1 << STRIDE * lane for lane in range(4))
SEVENS = ACES << SEVEN
KINGS = ACES << KING
ALL_CARDS = ACES * LANE
CARD_BITS = 4 * STRIDE - 1

BUILDS = ("alternate", "any-suit", "same-suit")
ALTERNATE, ANY_SUIT, SAME_SUIT = range(3)


@inlined
def spread_up(cards: int, through: int) -> int:
    """Return these cards, and those reached by going up a rank at a time within `through`."""
    steps = cards << 1 & through
    return cards | steps | through & ~(through + steps)


@inlined
def spread_down(cards: int, through: int) -> int:
    """Return these cards, and those reached by going down a rank at a time within `through`."""
    cards |= through & cards >> 1
    through &= through >> 1
    cards |= through & cards >> 2
    through &= through >> 2
    cards |= through & cards >> 4
    through &= through >> 4
    return cards | through & cards >> 8


@inlined
def above(cards: int) -> int:
    """Return the cards that outrank one of these in its own suit."""
    return spread_up(cards, ALL_CARDS) << 1 & ALL_CARDS


@inlined
def below(cards: int) -> int:
    """Return the cards that one of these outranks in its own suit."""
    return spread_down(cards, ALL_CARDS) >> 1 & ALL_CARDS


@inlined
def suits_of(cards: int) -> int:
    """Return all thirteen cards of each suit that has one of these."""
    return ((cards + ALL_CARDS) >> 13 & ACES) * LANE


@inlined
def lanes_on(cards: int, lanes: int) -> int:
    """Return each card moved to the suit this many lanes further on, round the end."""
    staying = (1 << STRIDE * (4 - lanes)) - 1
    return (cards & staying) << STRIDE * lanes | cards >> STRIDE * (4 - lanes)


@inlined
def in_matching_suits(cards: int, build: int) -> int:
    """Return, at each card's rank, the cards of the suits that it may lie on or under."""
    if build == SAME_SUIT:
        return cards
    same_colour = cards | lanes_on(cards, 2)
    return lanes_on(same_colour, 1) | (same_colour if build == ANY_SUIT else 0)


# A step is a move as the kernel records it: a card and where it goes, as ``target << 6 | card``.
#
# A target below `TO_SPACE` is the card that is built on. `realise.py` makes real moves of steps.

TO_SPACE, TO_UP, TO_DOWN = 56, 57, 58
TO_TABLEAU = 59  # The merged kernel does not say which column.
STEP_BITS = 12
STEP_MASK = (1 << STEP_BITS) - 1


@inlined
def step_of(card: int, target: int) -> int:
    return target << 6 | card


@inlined
def card_of(step: int) -> int:
    return step & 63


@inlined
def target_of(step: int) -> int:
    return step >> 6


@inlined
def parts_of(move: int) -> tuple[int, int, int]:
    """Return the source, the target and the size of a real move, as `realise.py` writes it."""
    return move >> 12, move >> 6 & 63, move & 63
