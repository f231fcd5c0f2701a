"""The rules of a game. Each field of `Rules` is one rule, with its values and its wording."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property, lru_cache
from numbers import Integral
from typing import Any, NamedTuple

from lafayette._errors import InputError, counted, quoted
from lafayette._game.cards import BUILDS, SUITS
from lafayette._game.games import AMBIGUOUS_NAME, GAMES, STORED_CANFIELD, WHICH_CANFIELD
from lafayette._game.meeting import (
    Heights,
    OwnPolicy,
    Policy,
    checked_meet,
    meet_phrase,
    meet_text,
)

UNLIMITED = "unlimited"  # How None is written.
MAX_COLUMNS = 7

_SWITCH = (False, True)


class Start(NamedTuple):
    """The cards that are on the foundations before the first move."""

    cards: int
    rank: str | None  # None if the first card dealt decides it.


STARTS = {
    "none": Start(0, "A"),
    "first": Start(1, None),
    "aces": Start(4, "A"),
    "twos": Start(4, "2"),
}


class Rule(NamedTuple):
    """One rule: the values that it may have, and how flags, forms and sentences word it."""

    name: str
    standard: Any  # Its value in Lafayette.
    values: Sequence[Any]
    label: str  # For a form. That of a switch says what turning it on means.
    help: str
    phrase: Callable[[Any], str]  # Words a value, to follow "with": "1 card a turn".

    @property
    def is_switch(self) -> bool:
        return self.values == _SWITCH

    @property
    def flag(self) -> str:
        """The rule's flag, without its dashes."""
        return self.name.replace("_", "-")

    def text(self, value: Any) -> str:
        """Return a value as it is typed."""
        if self.name == "meet":
            return meet_text(value)
        return UNLIMITED if value is None else str(value).lower()

    def words(self, value: object) -> str:
        """Return the flag that selects a value, without its dashes: ``draw 1``, ``no-wrap``."""
        if self.is_switch:
            return self.flag if value else f"no-{self.flag}"
        return f"{self.flag} {self.text(value)}"

    def checked(self, value: object) -> object:
        """Return a value in its plain Python form, or raise `InputError`. NumPy's are accepted."""
        if self.name == "meet":
            return checked_meet(value)
        if isinstance(value, str):
            if self.name == "game" and value == AMBIGUOUS_NAME:
                raise InputError(WHICH_CANFIELD)
            value = None if value == UNLIMITED and self.standard is None else str.__str__(value)
        elif isinstance(value, Integral) and not isinstance(value, bool):
            value = int(value)
        is_listed = type(value) is type(self.values[0]) and value in self.values
        if not is_listed and value is not self.standard:
            raise InputError(f"{self.name} must be {self._choices()}, not {quoted(value)}")
        return value

    def _choices(self) -> str:
        if self.is_switch:
            return "true or false"
        if not isinstance(self.values, range):
            return f"{', '.join(self.values[:-1])} or {self.values[-1]}"
        numbers = f"a number from {self.values[0]} to {self.values[-1]:,}"
        return f"{numbers} or {UNLIMITED}" if self.standard is None else numbers


def _rule(
    standard: object, values: Sequence[Any], label: str, help: str, phrase: Callable[[Any], str]
) -> Any:
    """Make a field of `Rules`. Its default is ``...``, which stands for the game's own value."""
    return field(default=..., metadata={"rule": (standard, values, label, help, phrase)})


def _choice(standard: object, label: str, help: str, phrases: Mapping[Any, str]) -> Any:
    return _rule(standard, tuple(phrases), label, help, phrases.__getitem__)


def _switch(standard: bool, help: str, *, on: str, off: str) -> Any:
    return _choice(standard, on[0].upper() + on[1:], help, {False: off, True: on})


def _passes_phrase(passes: int | None) -> str:
    if passes is None:
        return "unlimited passes"
    return "1 pass" if passes == 1 else f"{passes:,} passes"


@dataclass(frozen=True, kw_only=True)
class Rules:
    """The rules of a game: a named game, and any changes to it.

    `game` gives every other rule its value, and each rule that is passed overrides one. So
    ``Rules()`` is standard Lafayette, and ``Rules(game="rainbow", passes=2)`` is Rainbow with a
    second pass. Each rule means what the command-line flag of the same name means.

    ``passes=None`` allows any number of passes. `meet` is how many cards of each suit go up: a
    number, a map by suit, None for a free choice, or a policy that `deal` turns into heights.
    """

    game: str = _choice(
        "lafayette",
        "Game",
        "The game, which sets every other rule. Another rule flag then changes that rule.",
        {name: game.title for name, game in GAMES.items()},
    )
    draw: int = _rule(
        3,
        range(1, 8),
        "Cards a turn",
        "Turn N cards of the stock at a time.",
        lambda cards: f"{counted(cards, 'card')} a turn",
    )
    worry_back: bool = _switch(
        True, "A card may leave its foundation.", on="worrying back", off="no worrying back"
    )
    transfer: bool = _switch(
        True,
        "A card may move between the two foundations of its suit.",
        on="transfers",
        off="no transfers",
    )
    whole_columns: bool = _switch(
        False,
        "A column moves to another only as a whole.",
        on="only whole columns moving",
        off="parts of columns moving",
    )
    any_space: bool = _switch(
        False,
        "An empty column takes any card, not only a Seven.",
        on="any card into a space",
        off="only Sevens into spaces",
    )
    up_only: bool = _switch(
        False,
        "There are no down foundations.",
        on="no down foundations",
        off="foundations up and down",
    )
    passes: int | None = _rule(
        None,
        range(1, 10**6 + 1),
        "Passes through the stock",
        "Go through the stock at most N times.",
        _passes_phrase,
    )
    reserve: int = _rule(
        13,
        range(21),
        "Cards in the reserve",
        "Deal N cards to the reserve.",
        lambda cards: f"a reserve of {cards}" if cards else "no reserve",
    )
    columns: int = _rule(
        4,
        range(1, MAX_COLUMNS + 1),
        "Columns",
        "Play with N columns.",
        lambda columns: counted(columns, "column"),
    )
    build: str = _choice(
        "alternate",
        "Building in columns",
        "Which suits a column takes, one rank down.",
        {name: f"columns built in {build.words}" for name, build in BUILDS.items()},
    )
    space_runs: bool = _switch(
        True, "An empty column takes a run.", on="runs into spaces", off="no runs into spaces"
    )
    meet: int | Mapping[str, int | None] | Policy | None = _rule(  # noqa: RUF009
        None,
        range(14),
        "Cards of each suit that go up",
        "Each suit's lowest N cards go only up, and the rest only down. Give N by suit as "
        "C=9,D=8,H=9,S=10, or give a policy that chooses for each deal: best, or module:name.",
        meet_phrase,
    )
    start: str = _choice(
        "none",
        "At home from the start",
        "The cards that start on the foundations and set the base rank.",
        {
            "none": "no card at home",
            "first": "the first card at home",
            "aces": "the Aces at home",
            "twos": "the Twos at home",
        },
    )
    wrap: bool = _switch(
        False,
        "A column may build on a card of the base rank (in Lafayette, a King on an Ace).",
        on="building on the base rank",
        off="no building on the base rank",
    )
    run_moves: str = _choice(
        "any",
        "Runs that may move",
        "Which runs of two or more cards may move: any, only a whole column, or none.",
        {
            "any": "any run moving",
            "whole": "only a top card or a whole column moving",
            "none": "only single cards moving",
        },
    )
    refill: bool = _switch(
        True,
        "The reserve's top card fills an empty column at once.",
        on="spaces filled from the reserve",
        off="no refill from the reserve",
    )
    waste_spaces: bool = _switch(
        False,
        "The player may put only the waste's card into an empty column.",
        on="only the waste's card into a space",
        off="any pile's card into a space",
    )
    open_reserve: bool = _switch(
        False, "The whole reserve lies face up.", on="an open reserve", off="a face-down reserve"
    )

    def __post_init__(self) -> None:
        game = RULES["game"].standard if self.game is ... else RULES["game"].checked(self.game)  # type: ignore[comparison-overlap]
        defaults = GAMES[str(game)].rules
        for name, rule in RULES.items():
            given = getattr(self, name)
            value = defaults.get(name, rule.standard) if given is ... else rule.checked(given)
            object.__setattr__(self, name, value)
        self._refuse_contradictions()

    def _refuse_contradictions(self) -> None:
        meet = RULES["meet"].words(self.meet)
        if self.has_base:
            game = f"a game with a base rank (start {self.start})"
            if self.meet is not None:
                raise InputError(f"{game} has no down foundations, so it cannot have {meet}")
            if not self.up_only:
                raise InputError(f"{game} has no down foundations, so it needs up-only")
            if not self.any_space:
                raise InputError(f"{game} keeps no space for Sevens, so it needs any-space")
        heights = self.meet.values() if isinstance(self.meet, Heights) else [self.meet]
        if self.up_only and not set(heights) <= {None, 13}:
            raise InputError(f"up-only sends all 13 cards up, so it cannot be played with {meet}")

    def __str__(self) -> str:
        changes = [RULES[name].words(value) for name, value in differences(self).items()]
        game = GAMES[self.game].title if self.game == STANDARD.game else self.game
        return f"{game} with {', '.join(changes)}" if changes else f"standard {game}"

    def to_dict(self) -> dict[str, Any]:
        """Return every rule by name, so that ``Rules(**rules.to_dict()) == rules``."""
        values = {name: getattr(self, name) for name in RULES}
        return values | {"meet": dict(self.meet)} if isinstance(self.meet, Heights) else values

    def height_of(self, suit: str) -> int | None:
        """Return how many of the suit's cards must go up, or None if the player may choose."""
        meet = 13 if self.up_only else self.meet
        return meet[suit] if isinstance(meet, Heights) else meet if isinstance(meet, int) else None

    def most_on(self, side: str, suit: str) -> int:
        """Return how many cards the suit's ``up`` or ``down`` foundation may hold."""
        return self._capacities[side][suit]

    @cached_property
    def _capacities(self) -> dict[str, dict[str, int]]:
        up, down = dict.fromkeys(SUITS, 13), dict.fromkeys(SUITS, 13)
        for suit in SUITS:
            if (count := self.height_of(suit)) is not None:
                up[suit], down[suit] = count, 13 - count
        return {"up": up, "down": down}

    def may_go(self, side: str, suit: str, height: int) -> bool:
        """Whether the suit's card of this height, 0 to 12, may ever go to that foundation."""
        return (height if side == "up" else 12 - height) < self.most_on(side, suit)

    @property
    def has_base(self) -> bool:
        """Whether cards start at home. Their rank is the base, and they never leave."""
        return self.start != "none"

    @property
    def has_down(self) -> bool:
        """Whether any card may go to a down foundation."""
        return any(self._capacities["down"].values())


RULES = {rule.name: Rule(rule.name, *rule.metadata["rule"]) for rule in fields(Rules)}
STANDARD = Rules()
_STANDARDS = {game: Rules(game=game) for game in GAMES}


def differences(rules: Rules) -> dict[str, Any]:
    """Return the rules that differ from the standard rules of the same game."""
    standard = _STANDARDS[rules.game]
    if rules == standard:
        return {}
    return {name: to for name, to in rules.to_dict().items() if to != getattr(standard, name)}


def overrides_of(rules: Rules) -> dict[str, Any]:
    """Return the least that selects these rules: any game but Lafayette, and the changes to it."""
    game = {} if rules.game == STANDARD.game else {"game": rules.game}
    return game | differences(rules)


def as_flags(rules: Rules) -> list[str]:
    """Return the command-line arguments that select these rules."""
    flags = []
    for name, value in overrides_of(rules).items():
        flags += f"--{RULES[name].words(value)}".split(maxsplit=1)
    return flags


# A file of positions states the same rules on every line.
_shared_rules = lru_cache(maxsize=256, typed=True)(Rules)
_PLAIN_TYPES = {str, int, bool, type(None)}


def rules_from(stated: Mapping[str, Any]) -> Rules:
    """Return the rules that a file, a link or a request states. All others are the game's own.

    Such data may call `STORED_CANFIELD` by its old name, and may not name code to import.
    """
    for name in stated:
        if name not in RULES:
            raise InputError(f"unknown rule {quoted(name)}; the rules are {', '.join(RULES)}")
    if stated.get("game") == AMBIGUOUS_NAME:
        stated = {**stated, "game": STORED_CANFIELD}
    is_plain = _PLAIN_TYPES.issuperset(map(type, stated.values()))
    rules = _shared_rules(**stated) if is_plain else Rules(**stated)
    if isinstance(rules.meet, OwnPolicy) and type(stated["meet"]) is str:
        raise InputError(f"meet {quoted(rules.meet)} names code, which only --meet itself may do")
    return rules


def stock_size(rules: Rules) -> int:
    """Return how many cards are dealt to the stock."""
    return 52 - STARTS[rules.start].cards - rules.reserve - rules.columns
