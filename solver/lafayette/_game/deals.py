"""Seeds and their deals. Seed N is PySolFC's game number N, and its deal never changes."""

import random
import re
from numbers import Integral

from lafayette._errors import InputError, quoted
from lafayette._game.cards import DECK, RANKS, SUITS, Card, Pile
from lafayette._game.games import GAMES
from lafayette._game.position import Position
from lafayette._game.rules import STANDARD, STARTS, Rules, stock_size
from lafayette._game.validity import bound

MAX_SEED = 10**20 - 1
FIRST_STRONG_SEED = 32000  # The seeds below it go through a weak generator.

# Plain digits, thousands, or PySolFC's groups. Two groups with a dash would be a range.
_DIGITS = r"[0-9]{1,20}|[0-9]{1,3}(?:,[0-9]{3}){1,6}|[0-9]{1,4}(?:[- ][0-9]{4}){2,4}"
_SEED = re.compile(rf"#?\s*(ms)?({_DIGITS})", re.IGNORECASE)
_PSO_NAME = re.compile(r"(?i)(?P<title>.+)-(?P<seed>(?:ms)?[0-9]{1,20})(?: ?\(\d+\))?\.pso")

WEAK_DECK = [DECK.index(rank + suit) for rank in RANKS for suit in "CDHS"]
STRONG_DECK = [DECK.index(rank + suit) for suit in "CSHD" for rank in RANKS]


def parse_seed(seed: object) -> int:
    """Return the number of a seed, given as a number or as PySolFC shows it."""
    number = 0
    if isinstance(seed, Integral) and not isinstance(seed, bool):
        number = int(seed)
    elif isinstance(seed, str) and (match := _SEED.fullmatch(seed.strip())):
        number = int(re.sub("[-, ]", "", match[2]))
        if match[1] and number >= FIRST_STRONG_SEED:
            raise InputError(
                f"bad seed {quoted(seed)}: from {FIRST_STRONG_SEED} on, PySolFC's ms numbers "
                f"are other deals than the bare numbers, and are not supported"
            )
    elif isinstance(seed, str) and seed.lower().endswith(".pso"):
        raise InputError(f"that is a saved game of PySolFC, and no seed. {advice_for_pso(seed)}")
    if not 1 <= number <= MAX_SEED:
        raise InputError(f"bad seed {quoted(seed)}: a seed is a number of 1 to 20 digits, not 0")
    return number


def advice_for_pso(path: str) -> str:
    """Say how to give the deal of a game that PySolFC has saved as ``Title-number.pso``."""
    name = _PSO_NAME.fullmatch(path.rpartition("/")[2])
    if not name:
        return "Open it in PySolFC, and give its game number as the seed and its game as --game"
    title = name["title"].replace("_", " ")
    for game, entry in GAMES.items():
        if entry.pysolfc_name and entry.pysolfc_name.lower() == title.lower():
            return f"The number in its name is the seed: give {name['seed']} --game {game} instead"
    played = ", ".join(entry.pysolfc_name for entry in GAMES.values() if entry.pysolfc_name)
    return f"Its name says {quoted(title)}, which we do not play; of PySolFC's we play {played}"


def parse_seed_range(text: str) -> range:
    """Return the seeds that ``A..B`` names, both ends included."""
    first, dots, last = text.partition("..")
    if not dots:
        raise InputError(f"bad seed range {quoted(text)}: write it as A..B, like 32000..41999")
    start, end = parse_seed(first), parse_seed(last)
    if end < start:
        raise InputError(f"bad seed range {quoted(text)}: it ends before it starts")
    return range(start, end + 1)


def shuffled(seed: int) -> list[int]:
    """Return the seed's deck in the order dealt, as indices into `DECK`."""
    if seed < FIRST_STRONG_SEED:
        cards, state = WEAK_DECK.copy(), seed
        for i in range(51, 0, -1):
            state = (214013 * state + 2531011) % 2**31
            j = (state >> 16) % (i + 1)
            cards[i], cards[j] = cards[j], cards[i]
    else:
        cards, uniform = STRONG_DECK.copy(), random.Random(seed).random
        for i in range(51, 0, -1):
            j = int(uniform() * (i + 1))
            cards[i], cards[j] = cards[j], cards[i]
    cards.reverse()
    return cards


def dealing_order(rules: Rules) -> tuple[range, range, range]:
    """Return where the reserve, the columns and the stock lie in the deck, bottom card first.

    The places count in the shuffled deck once the cards that start at home are taken out.
    """
    reserve = range(rules.reserve)
    columns = range(reserve.stop, reserve.stop + rules.columns)
    stock = range(columns.stop, columns.stop + stock_size(rules))
    return reserve, columns[::-1] if rules.has_base else columns, stock[::-1]


def starting_cards(rules: Rules, first: Card) -> Pile:
    """Return the cards that start at home, given the first card of the shuffled deck."""
    count, rank = STARTS[rules.start]
    return tuple(rank + suit for suit in SUITS[:count]) if rank else (first,)


def deal(seed: int | str, rules: Rules | None = None) -> Position:
    """Return the opening position of PySolFC's game number `seed`, before the stock is turned.

    If `rules.meet` is a policy, the position's own rules have the heights that it gives.
    """
    rules, number = rules or STANDARD, parse_seed(seed)
    cards = [DECK[index] for index in shuffled(number)]
    home, up = starting_cards(rules, cards[0]), [0, 0, 0, 0]
    for card in home:
        cards.remove(card)
        up[SUITS.index(card[1])] = 1
    reserve, columns, stock = dealing_order(rules)
    position = Position(
        reserve=tuple([cards[i] for i in reserve]),
        tableau=tuple([(cards[i],) for i in columns]),
        stock=tuple([cards[i] for i in stock]),
        waste=(),
        up=tuple(up),
        down=(0, 0, 0, 0),
        base=home[0][0] if home else "A",
        rules=rules,
    )
    return bound(position, rules, number) if isinstance(rules.meet, str) else position
