"""Hypothesis strategies, and the valid positions that they and `check_engine` are made of.

Each strategy takes fixed rules or a strategy of them; None is the standard. Random play seldom
reaches a space, a full suit or a long run, where the rules are subtle. So `arranged` lays cards
out directly, and favours those corners.
"""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any, TypeVar

from hypothesis import strategies as st

from lafayette._errors import InputError, quoted
from lafayette._game.cards import RANKS, SUITS, Card, Pile, card_at, children, height
from lafayette._game.deals import FIRST_STRONG_SEED, MAX_SEED, deal
from lafayette._game.games import GAMES
from lafayette._game.moves import FOUNDATION_NAMES, SIDES, Move
from lafayette._game.position import Position
from lafayette._game.rules import RULES, STANDARD, STARTS, Rule, Rules, stock_size

Pick = Callable[[int], int]
"""Given n, a number from 0 to n - 1."""

T = TypeVar("T")
RulesChoice = Rules | st.SearchStrategy[Rules] | None


def rules() -> st.SearchStrategy[Rules]:
    """Generate every game, with any mix of changes. It shrinks to standard Lafayette."""
    games = st.just(STANDARD.game) | st.sampled_from(list(GAMES))
    change = st.one_of(
        [st.tuples(st.just(name), _values(rule)) for name, rule in RULES.items() if name != "game"]
    )
    return st.builds(_mix, st.lists(change, max_size=len(RULES)), games)


def _values(rule: Rule) -> st.SearchStrategy[object]:
    if rule.name == "meet":
        heights = st.sampled_from(rule.values)
        return heights | st.fixed_dictionaries(dict.fromkeys(SUITS, heights))
    return st.sampled_from([None, *rule.values[:4]] if rule.standard is None else rule.values)


def _mix(changes: list[tuple[str, Any]], game: str) -> Rules:
    """Return the game with those of the changes that make sense together."""
    rules = Rules(game=game)
    for name, value in changes:
        with suppress(InputError):
            rules = replace(rules, **{name: value})
    return rules


def deals(rules: RulesChoice = None) -> st.SearchStrategy[Position]:
    """Generate opening positions, from the seeds of both of PySolFC's generators."""
    seeds = st.integers(1, FIRST_STRONG_SEED - 1) | st.integers(FIRST_STRONG_SEED, MAX_SEED)
    return st.builds(deal, seeds, rules_strategy(rules))


def reachable_positions(
    rules: RulesChoice = None, *, max_moves: int = 150
) -> st.SearchStrategy[Position]:
    """Generate positions that up to `max_moves` legal moves reach from a deal."""
    require_count("max_moves", max_moves, least=0)
    return _reachable(deals(rules), max_moves)


def end_games(rules: RulesChoice = None, *, max_cards: int = 16) -> st.SearchStrategy[Position]:
    """Generate valid positions with 1 to `max_cards` cards left, most of them hard to win.

    They need not be reachable from a deal.
    """
    require_count("max_cards", max_cards, least=1)
    return _end_game(rules_strategy(rules), min(max_cards, 52))


def rules_strategy(choice: RulesChoice) -> st.SearchStrategy[Rules]:
    if isinstance(choice, st.SearchStrategy):
        return choice
    if choice is None or isinstance(choice, Rules):
        return st.just(choice or STANDARD)
    raise InputError(f"rules must be a Rules, a strategy of them or None, not {quoted(choice)}")


def require_count(name: str, value: object, *, least: int) -> None:
    if not isinstance(value, int) or value < least:
        raise InputError(f"{name} must be a whole number from {least} up, not {quoted(value)}")


def _picker(draw: st.DrawFn) -> Pick:
    return lambda choices: draw(st.integers(0, choices - 1))


@st.composite
def _reachable(draw: st.DrawFn, starts: st.SearchStrategy[Position], max_moves: int) -> Position:
    start, pick = draw(starts), _picker(draw)
    return deque(islice(playout(pick, start), pick(max_moves + 1) + 1), maxlen=1).pop()


@st.composite
def _end_game(draw: st.DrawFn, variants: st.SearchStrategy[Rules], max_cards: int) -> Position:
    variant, pick = draw(variants), _picker(draw)
    cards = 1 + max(pick(max_cards) for _ in range(3))  # The smallest are nearly all won.
    return arranged(pick, variant, cards, tight=pick(4) < 3)


def one_of(pick: Pick, choices: Sequence[T]) -> T:
    return choices[pick(len(choices))]


def playout(pick: Pick, position: Position) -> Iterator[Position]:
    """Yield the position and those that follow in a random game that favours going home."""
    yield position
    while moves := position.legal_moves():
        position = position.play(one_of(pick, [m for m in moves for _ in range(_weight(m))]))
        yield position


def _weight(move: Move) -> int:
    if move.source in FOUNDATION_NAMES:
        return 1
    if move.target in SIDES:
        return 24
    return 8 if move.source in ("w", "r") else 3


def arranged(pick: Pick, rules: Rules, cards: int, *, tight: bool = False) -> Position:
    """Lay out a position with this many cards left. If `tight`, bury the next cards home."""
    if isinstance(rules.meet, str):  # A policy is asked about a deal.
        rules = deal(1 + pick(10**9), rules).rules
    start = STARTS[rules.start]
    base = start.rank or one_of(pick, RANKS)
    gaps = _gaps(pick, rules, min(cards, 52 - start.cards))
    dealer = _Dealer(pick, rules, gaps, base, tight)
    has_reserve = len(dealer.loose) > stock_size(rules) or pick(10) < (9 if tight else 4)
    overfull = len(dealer.loose) > stock_size(rules) + rules.reserve
    may_be_empty = not has_reserve or not (rules.refill or overfull)
    tableau = tuple(dealer.column(may_be_empty=may_be_empty) for _ in range(rules.columns))
    reserve = dealer.reserve() if has_reserve else ()
    stock, waste = dealer.stock_and_waste()
    up, down = tuple(gap.start for gap in gaps), tuple(13 - gap.stop for gap in gaps)
    redeals = None if rules.passes is None else one_of(pick, (0, pick(rules.passes)))
    return Position(reserve, tableau, stock, waste, up, down, base, rules, redeals)


def _gaps(pick: Pick, rules: Rules, cards: int) -> list[range]:
    """Return, for each suit, the range of heights that are not home."""
    sizes = [0] * len(SUITS)
    suits = list(range(len(SUITS)))
    chosen = [suits.pop(pick(len(suits))) for _ in range(one_of(pick, (4, 4, 3)))]
    longest = 12 if STARTS[rules.start].cards == len(SUITS) else 13
    for _ in range(cards):
        open_suits = [suit for suit, size in enumerate(sizes) if size < longest]
        sizes[one_of(pick, [suit for suit in open_suits if suit in chosen] or open_suits)] += 1

    # Gaps round one centre make runs. Gaps at both ends bring Aces and Kings together.
    centres = one_of(pick, ([6], [pick(13)], [pick(13)], [0, 12], range(13)))
    gaps = []
    for suit, size in zip(SUITS, sizes, strict=True):
        if (meeting := rules.height_of(suit)) is None:
            start = one_of(pick, centres) - size // 2 + pick(4) - 1
        else:  # The gap touches the place where the foundations meet.
            start = meeting - (pick(size + 1) if meeting < 13 else size)
        start = max(0, min(start, 13 - size))
        gaps.append(range(start, start + size))
    return gaps


class _Dealer:
    """Deals the cards that are not home into piles."""

    def __init__(self, pick: Pick, rules: Rules, gaps: list[range], base: str, tight: bool) -> None:
        self.pick, self.rules, self.base, self.tight = pick, rules, base, tight
        suits = list(zip(SUITS, gaps, strict=True))
        self.loose = [card_at(h, suit, base) for suit, gap in suits for h in gap]
        self.next_home = {
            card_at(gap[i], suit, base) for suit, gap in suits if gap for i in (0, -1)
        }
        self.in_play = [h for gap in gaps for h in (gap.start - 1, gap.stop) if 0 <= h < 13]
        self.in_columns: list[int] = []

    def column(self, *, may_be_empty: bool) -> Pile:
        if not self.loose or (may_be_empty and self.pick(4) == 0):
            return ()
        longest = one_of(self.pick, (1, 1, 1, 2, 3) if self.tight else (1, 1, 1, 2, 3, 5, 13))
        column = [self._highest() if longest == 13 and self.pick(2) else self._top_card()]
        if longest == 13 and self.rules.wrap:
            longest = 20
        children_of = children(self.base, self.rules.build, self.rules.wrap)
        while len(column) < longest:
            fitting = [card for card in self.loose if card in children_of[column[-1]]]
            if not fitting:
                break
            column.append(self._take(fitting))
        self.in_columns += [height(card, self.base) for card in column]
        return tuple(column)

    def reserve(self) -> Pile:
        most = min(self.rules.reserve, len(self.loose))
        sizes = (most, most, most * 3 // 4) if self.tight else (1, 2, most)
        size = one_of(self.pick, (*sizes, self.pick(most + 1)))
        size = max(min(size, most), len(self.loose) - stock_size(self.rules))
        next_home = [card for card in self.loose if card in self.next_home and self.tight]
        buried = min(max(0, size - 1), len(next_home) - self.pick(3) // 2)
        bottom = [self._take([c for c in next_home if c in self.loose]) for _ in range(buried)]
        return (*bottom, *self._pile(size - len(bottom)))

    def stock_and_waste(self) -> tuple[Pile, Pile]:
        cards, draw = len(self.loose), self.rules.draw
        in_stock = one_of(self.pick, (0, cards, self.pick(draw + 2), self.pick(cards + 1)))
        waste = self._pile(max(0, cards - in_stock))
        return self._pile(len(self.loose)), waste

    def _pile(self, size: int) -> Pile:
        deep = self._blockers if self.tight else lambda: self.loose
        top_first = [self._take(deep()) if i else self._top_card() for i in range(size)]
        return tuple(reversed(top_first))

    def _blockers(self) -> list[Card]:
        return [card for card in self.loose if card not in self.next_home]

    def _highest(self) -> Card:
        return self._take([max(self.loose, key=lambda card: height(card, self.base))])

    def _top_card(self) -> Card:
        """Take a card for the top of a pile: often one that has a move, or nearly has one."""
        if self.tight:
            return self._take(self._blockers())
        if self.pick(6) == 5:
            return self._take([card for card in self.loose if card in self.next_home])
        anchors = one_of(self.pick, (self.in_columns, self.in_columns, self.in_play))
        beside = {(anchor + side) % 13 for anchor in anchors for side in (-1, 1)}
        heights = one_of(self.pick, ((), (6,), (0, 12), beside, beside))
        return self._take([card for card in self.loose if height(card, self.base) in heights])

    def _take(self, preferred: list[Card]) -> Card:
        card = one_of(self.pick, preferred or self.loose)
        self.loose.remove(card)
        return card
